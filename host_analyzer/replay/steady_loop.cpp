#include "host_analyzer/replay/steady_loop.h"

#include "host_analyzer/replay/instruction_cache.h"
#include "host_analyzer/replay/stored_offsets.h"

namespace npusan {
namespace {

constexpr u32 kFewestTurns = 20;
constexpr u32 kFewestRecords = 256;
constexpr u32 kMostRecordsInTurn = 512;
static_assert(kFewestTurns > SteadyLoop::kFirstTurns + 2 * kQueues + 1);

// Doing it again changes nothing but the time at which it was last done.
bool mayRepeat(u8 tag) {
  return tag == SetFlag::kTag || tag == WaitFlag::kTag || tag == Barrier::kTag || tag == SetRegister::kTag ||
         (InstructionCache::touchesMemory(tag) && !isRecordOfThreads(tag));
}

// Takes the records at the start of some bytes for a turn.
class Turn {
 public:
  explicit Turn(std::string_view records) : records_(records) {}

  size_t bytes() const { return fixedBits_.size() - sizeof(u64); }

  // False if the next record has no place in a steady loop.
  bool grow() {
    const size_t start = bytes();
    if (start * kFewestTurns + kMaxRecordBytes + sizeof(u64) > records_.size()) return false;
    std::string_view rest = records_.substr(start);
    const RawRecord raw = RawRecord::takeFrom(rest);
    fixedBits_.insert(start, kRecordPrefixBytes + raw.body.size(), -1);
    if (raw.tag == ScalarAccess::kTag) freeIfInGm(raw, kScalarAddressNumber);
    if (kIsPlainCopy[raw.tag] || raw.tag == Fixpipe::kTag) {
      freeIfInGm(raw, kDestinationNumber);
      freeIfInGm(raw, kSourceNumber);
    }
    return mayRepeat(raw.tag);
  }

  // How many there are in a row.
  u32 count() {
    u32 turns = 1;
    for (size_t start = bytes(); start + fixedBits_.size() <= records_.size() && comesAgainAt(start);
         start += bytes(), ++turns) {
      for (Offset& offset : offsets_) {
        const u64 distance = numberAt(start + offset.at) - offset.first;
        if (turns == 1) offset.step = distance;
        if (distance != turns * offset.step) return turns;
      }
    }
    return turns;
  }

 private:
  struct Offset {
    size_t at;
    u64 first;
    u64 step = 0;
  };

  void freeIfInGm(const RawRecord& raw, u32 address) {
    const Range stored = storedOffsetOf(raw.body, address);
    if (stored.empty() || raw.body[stored.begin - 1] != static_cast<char>(Space::GM)) return;
    const size_t at = raw.body.data() - records_.data() + stored.begin;
    std::fill_n(&fixedBits_[at], stored.size(), kMoreBit);
    offsets_.push_back({at, numberAt(at)});
  }

  bool comesAgainAt(size_t start) const {
    for (size_t at = 0; at < bytes(); at += sizeof(u64)) {
      if (((wordAt(&records_[at]) ^ wordAt(&records_[start + at])) & wordAt(&fixedBits_[at])) != 0)
        return false;
    }
    return true;
  }

  [[gnu::always_inline]] u64 numberAt(size_t at) const {
    u64 number = 0;
    FieldReader({&records_[at], sizeof number}).read(number);
    return number;
  }

  std::string_view records_;
  std::string fixedBits_ = std::string(sizeof(u64), 0);  // and a word of padding
  std::vector<Offset> offsets_;
};

bool areAlike(const RepeatedAccess& a, const RepeatedAccess& b) {
  return a.buffer == b.buffer && a.operand.role == b.operand.role &&
         a.series.actor.sameInstruction(b.series.actor) && a.series.sameManner(b.series) &&
         a.series.first.sameShape(b.series.first);
}

// With two buffers on the chip a turn has two of each copy, and in GM they make one series.
std::vector<RepeatedAccess> joinEvenlySpaced(std::vector<RepeatedAccess> accesses) {
  std::vector<RepeatedAccess> joined;
  for (auto group = accesses.begin(); group != accesses.end();) {
    auto end = std::next(group);
    for (auto other = end; other != accesses.end(); ++other) {
      if (areAlike(*group, *other)) std::rotate(end++, other, std::next(other));
    }
    Series whole = group->series;
    const auto parts = static_cast<u32>(end - group);
    whole.count *= parts;
    whole.step /= parts;
    whole.epochStep /= parts;
    bool even = whole.step > 0 && whole.epochStep * parts == group->series.epochStep;
    for (u32 part = 0; part < parts; ++part) {
      const Series& series = group[part].series;
      even = even && series.step == whole.step * parts && series.actor.epoch == whole.epochOf(part) &&
             series.first.span() == whole.member(part).span();
    }
    if (even) {
      joined.emplace_back(*group).series = whole;
    } else {
      joined.insert(joined.end(), group, end);
    }
    group = end;
  }
  return joined;
}

}  // namespace

std::unique_ptr<SteadyLoop> SteadyLoop::find(std::string_view records) {
  if (records.size() < size_t{kFewestRecords} * sizeof(u32)) return nullptr;
  Turn turn(records);
  for (u32 size = 1; size <= kMostRecordsInTurn && turn.grow(); ++size) {
    const u32 turns = turn.count();
    if (turns >= kFewestTurns && turns * size >= kFewestRecords)
      return std::make_unique<SteadyLoop>(turn.bytes(), size, turns);
  }
  return nullptr;
}

void SteadyLoop::note(MemoryEvent event) {
  const Actor& actor = event.actor;
  plain_ = plain_ && !event.faulty && event.strays.empty() && !event.touches.empty() &&
           actor.party == ThreadParty{} && !event.inSoftSync && !actor.traits.polls &&
           !actor.traits.unchecked && std::ranges::none_of(event.touches, &Touch::races) &&
           seen_.size() < size_t{kFirstTurns} * kMostRecordsInTurn;
  for (const Touch& touch : event.touches) {
    if (plain_ && touch.buffer->space == Space::GM)
      seen_.push_back(
          {touch.buffer, *touch.operand, {actor, Manner(*touch.operand, event.cube), touch.region}});
  }
}

std::optional<std::vector<RepeatedAccess>> SteadyLoop::accessesInGm() const {
  if (!plain_ || seen_.size() % kFirstTurns != 0) return std::nullopt;
  const size_t inTurn = seen_.size() / kFirstTurns;
  std::vector<RepeatedAccess> accesses(seen_.begin() + static_cast<i64>(inTurn), seen_.end());
  for (size_t index = 0; index < inTurn; ++index) {
    const RepeatedAccess& before = seen_[index];
    Series& series = accesses[index].series;
    series.step = series.span.begin - before.series.span.begin;
    if (!areAlike(before, accesses[index]) || series.step < 0 ||
        series.first.dims().size() == Region::kMaxRank ||
        series.actor.epoch - before.series.actor.epoch != turnRecords_)
      return std::nullopt;
    series.epochStep = turnRecords_;
    series.actor.epoch += turnRecords_;
    series.first.shift(series.step);
    series.count = skippedTurns();
  }
  accesses = joinEvenlySpaced(std::move(accesses));
  for (RepeatedAccess& access : accesses) {
    Series& series = access.series;
    access.reach = series.members(0, series.count / skippedTurns() * (turns_ - kFirstTurns));
    if (!isInside(access.reach, access.buffer)) return std::nullopt;
    series.span = series.members(0, series.count).span();
  }
  return accesses;
}

}  // namespace npusan
