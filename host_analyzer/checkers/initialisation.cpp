#include "host_analyzer/checkers/initialisation.h"

#include "host_analyzer/footprint/families.h"

namespace npusan {
namespace {

bool carriesValues(const Touch& touch) { return touch.operand->role != Role::Touched; }

void defineResults(const MemoryEvent& event) {
  for (const Touch& touch : event.touches) {
    if (touch.mode() != Mode::Read && carriesValues(touch)) touch.buffer->values.define(touch.region);
  }
}

}  // namespace

// Reads the sources' state first and changes the destinations' afterwards, as they may be the same bytes.
class InitChecker::Tracer : public Flow {
 public:
  Tracer(const MemoryEvent& event, OriginId reader) : touches_(event.touches), reader_(reader) {
    chip = event.footprint.chip;
    data = event.footprint.data;
  }

  bool undefined(Address src, i64 size) override {
    bool found = false;
    visitUndefined(src, size, [&found](Range /*bytes*/, OriginId /*origin*/) { found = true; });
    return found;
  }

  void copy(Address dst, Address src, i64 size) override {
    visitUndefined(src, size, [&](Range bytes, OriginId origin) {
      taint(dst + (bytes.begin - src.offset), bytes.size(), origin);
    });
  }

  void mix(Address dst, i64 dstSize, Address src, i64 srcSize) override {
    std::optional<OriginId> first;
    visitUndefined(src, srcSize,
                   [&first](Range /*bytes*/, OriginId origin) { first = first.value_or(origin); });
    if (first) taint(dst, dstSize, *first);
  }

  void apply() const {
    for (const Taint& taint : taints_) taint.buffer->values.undefine(taint.bytes, taint.origin);
  }

 private:
  struct Taint {
    Buffer* buffer;
    Range bytes;
    OriginId origin;
  };

  // The operand's buffer, and the part of the range that lies in it.
  std::pair<Buffer*, Range> locate(Address address, i64 size, Mode unwanted, Owner owner) const {
    const Range bytes = Region(static_cast<i64>(address.offset), size).span();
    for (const Touch& touch : touches_) {
      const bool matches =
          touch.mode() != unwanted && touch.buffer->space == address.space && touch.operand->owner == owner;
      if (matches && touch.buffer->bounds.meets(bytes)) return {touch.buffer, bytes & touch.buffer->bounds};
    }
    return {};
  }

  template <class Visitor>
  void visitUndefined(Address src, i64 size, Visitor visit) const {
    const auto [buffer, bytes] = locate(src, size, Mode::Write, Owner::Self);
    if (buffer != nullptr) buffer->values.forEachUndefined(bytes, visit);
  }

  void taint(Address dst, i64 size, OriginId origin) {
    const auto [buffer, bytes] = locate(dst, size, Mode::Read, dstOwner);
    if (buffer == nullptr) return;
    if (origin == kNeverWritten) origin = reader_;
    Taint* last = taints_.empty() ? nullptr : &taints_.back();
    if (last != nullptr && last->buffer == buffer && last->origin == origin &&
        last->bytes.end == bytes.begin) {
      last->bytes.end = bytes.end;
    } else {
      taints_.push_back({buffer, bytes, origin});
    }
  }

  std::span<const Touch> touches_;
  OriginId reader_;
  std::vector<Taint> taints_;
};

void InitChecker::check(const Scene& scene, const MemoryEvent& event, const Record& record, bool faulty) {
  if (!trusted_) return;
  for (const Touch& touch : event.touches) {
    if (touch.mode() != Mode::Write && !touch.buffer->values.allDefined(touch.region))
      return checkUndefined(scene, event, record, faulty);
  }
  defineResults(event);
}

void InitChecker::checkUndefined(const Scene& scene, const MemoryEvent& event, const Record& record,
                                 bool faulty) {
  const auto allDefined = [](const Touch& touch) { return touch.buffer->values.allDefined(touch.region); };
  const auto anyDefined = [](const Touch& touch) { return touch.buffer->values.anyDefined(touch.region); };
  bool excused = faulty || event.actor.traits.unchecked;
  bool carries = false;
  for (auto rest = event.touches; !rest.empty() && !excused;) {
    const Operand* operand = rest.front().operand;
    const auto touches =
        rest.first(std::ranges::find_if(rest, [&](const Touch& touch) { return touch.operand != operand; }) -
                   rest.begin());
    rest = rest.subspan(touches.size());
    if (operand->mode == Mode::Write || !carriesValues(touches.front()) || operand->demand == Demand::Nothing)
      continue;
    if (std::ranges::all_of(touches, allDefined)) continue;
    const bool wholly = std::ranges::none_of(touches, anyDefined);
    excused =
        wholly || operand->demand == Demand::AllDefined || (strict_ && operand->start.space != Space::Stack);
    if (excused) report(scene, event.actor, touches, wholly);
    carries = true;
  }

  std::optional<Tracer> tracer;
  if (carries && !excused) {
    tracer.emplace(event, originAt(scene.siteOf(event.actor, "first read")));
    traceAny(record, *tracer);
    for (const Touch& touch : event.touches) {
      if (touch.mode() != Mode::Atomic) continue;
      touch.region.forEachRun([&](Range run) {
        const Address address{touch.buffer->space, static_cast<u64>(run.begin)};
        tracer->copy(address, address, run.size());
      });
    }
  }
  defineResults(event);
  if (tracer) tracer->apply();
}

void InitChecker::report(const Scene& scene, const Actor& actor, std::span<const Touch> operand,
                         bool wholly) {
  if (!scene.verdict.selection.takesBlock(scene.shape.blockOf(actor.core))) return;
  for (const Touch& touch : operand) {
    const std::optional<Undefined> undefined = firstUndefined(*touch.buffer, touch.region);
    if (!undefined) continue;
    const FindingKey key{Kind::UninitializedRead, actor.stack, ledger_->origins[undefined->origin].stack};
    const auto [entry, added] = pendingByKey_.try_emplace(key, pending_.size());
    if (!added) {
      ++pending_[entry->second].second.count;
      return;
    }
    const Space space = touch.buffer->space;
    const std::string bytes = space == Space::Stack
                                  ? "a variable"
                                  : describeRange(space, wholly ? touch.region.span() : undefined->bytes);
    Finding finding =
        describe(*touch.buffer, *undefined,
                 fmt::format("{} {} {}", scene.instructionOf(actor), verbOf(touch.mode()), bytes),
                 scene.siteOf(actor, nounOf(touch.mode()), touch.region.span()));
    finding.kernel = scene.kernel;
    pending_.emplace_back(key, std::move(finding));
    return;
  }
}

void InitChecker::commit() {
  for (auto& [key, finding] : pending_) {
    if (ledger_->racingReads.contains(key.first) || ledger_->racingReads.contains(key.second)) continue;
    verdict_->add(key, [&] { return finding; }, finding.count);
  }
  discard();
}

void InitChecker::discard() {
  pending_.clear();
  pendingByKey_.clear();
}

void InitChecker::checkDownload(const Buffer& buffer, Range bytes, const FindingSite& site) {
  const std::optional<Undefined> undefined =
      trusted_ ? firstUndefined(buffer, Region(bytes.begin, bytes.size())) : std::nullopt;
  if (!undefined) return;
  verdict_->add({Kind::UninitializedRead, site.stack, ledger_->origins[undefined->origin].stack}, [&] {
    Finding finding = describe(
        buffer, *undefined,
        fmt::format("{} gives the host {}", site.instruction, describeRange(Space::GM, undefined->bytes)),
        site);
    if (undefined->origin == kNeverWritten && !strict_) finding.severity = Severity::warning;
    return finding;
  });
}

bool InitChecker::checkSource(const Buffer& buffer, Range bytes, const FindingSite& site) {
  const Region region(bytes.begin, bytes.size());
  if (!trusted_ || buffer.values.allDefined(region) || (!strict_ && buffer.values.anyDefined(region)))
    return true;
  const std::optional<Undefined> undefined = firstUndefined(buffer, region);
  if (!undefined) return false;
  verdict_->add({Kind::UninitializedRead, site.stack, ledger_->origins[undefined->origin].stack}, [&] {
    return describe(buffer, *undefined,
                    fmt::format("{} reads {}", site.instruction, describeRange(Space::GM, undefined->bytes)),
                    site);
  });
  return false;
}

std::vector<InitChecker::Undefined> InitChecker::undefinedParts(const Buffer& buffer, Range bytes,
                                                                const FindingSite* reader) {
  std::vector<Undefined> parts;
  if (!trusted_) return parts;
  buffer.values.forEachUndefined(bytes, [&](Range part, OriginId origin) {
    parts.push_back({{part.begin - bytes.begin, part.end - bytes.begin},
                     origin == kNeverWritten && reader != nullptr ? originAt(*reader) : origin});
  });
  return parts;
}

void InitChecker::copyOnDevice(Buffer& dst, i64 to, const Buffer& src, Range from) {
  std::vector<Undefined> stretches;
  src.values.forEachUndefined(from,
                              [&](Range bytes, OriginId origin) { stretches.push_back({bytes, origin}); });
  dst.values.define(Region(to, from.size()));
  const i64 shift = to - from.begin;
  for (const auto& [bytes, origin] : stretches)
    dst.values.undefine({bytes.begin + shift, bytes.end + shift}, origin);
}

OriginId InitChecker::originAt(const FindingSite& reader) {
  const auto [entry, added] = ledger_->originIds.try_emplace(reader.stack, ledger_->origins.size());
  if (added) ledger_->origins.push_back(reader);
  return entry->second;
}

std::optional<InitChecker::Undefined> InitChecker::firstUndefined(const Buffer& buffer,
                                                                  const Region& region) const {
  std::optional<Undefined> first;
  region.forEachRun([&](Range run) {
    if (first && first->origin != kNeverWritten) return;
    buffer.values.forEachUndefined(run, [&](Range bytes, OriginId origin) {
      if (origin != kNeverWritten && ledger_->racingReads.contains(ledger_->origins[origin].stack)) return;
      if (!first || (first->origin == kNeverWritten && origin != kNeverWritten)) first = {bytes, origin};
    });
  });
  return first;
}

Finding InitChecker::describe(const Buffer& buffer, const Undefined& undefined, std::string message,
                              FindingSite site) const {
  Finding finding{Kind::UninitializedRead, std::move(message), {std::move(site)}};
  if (undefined.origin == kNeverWritten) {
    finding.message += ", which nothing has written";
  } else {
    const FindingSite& origin = ledger_->origins[undefined.origin];
    finding.message += fmt::format(", which comes from uninitialised bytes that {} read", origin.instruction);
    finding.sites.push_back(origin);
  }
  return at(buffer, undefined.bytes, std::move(finding));
}

}  // namespace npusan
