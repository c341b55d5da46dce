#include "host_analyzer/checkers/kernel/initialisation.h"

#include "host_analyzer/checkers/tasks/job.h"
#include "host_analyzer/findings/diagnostics/accesses.h"

namespace npusan {
namespace {

Range spanOf(std::span<const Touch> operand) {
  Range span = operand.front().region.span();
  for (const Touch& touch : operand)
    span = {std::min(span.begin, touch.region.span().begin), std::max(span.end, touch.region.span().end)};
  return span;
}

// The elements of a padded operand are listed apart from the bytes that it touches, and only those can race.
bool racesAt(const MemoryEvent& event, const Buffer* buffer, Range span) {
  return std::ranges::any_of(event.touches, [&](const Touch& touch) {
    return touch.races && touch.mode() != Mode::Write && touch.buffer == buffer &&
           touch.region.span().meets(span);
  });
}

}  // namespace

// Reads the sources' state first and changes the destinations' afterwards, as they may be the same bytes.
class InitChecker::Tracer : public Flow {
 public:
  Tracer(const MemoryEvent& event, InitChecker& checker) : event_(&event), checker_(&checker) {}

  bool undefined(Address src, i64 size) override {
    const auto [source, bytes] = locate(src, size, Mode::Write, Owner::Self);
    return source != nullptr && !source->buffer->values.allDefined(Region(bytes.begin, bytes.size()));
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
  // A gather has thousands of sources in one buffer, and the first then stands for them all.
  static constexpr u32 kTouchesTried = 4;

  struct Taint {
    Buffer* buffer;
    Range bytes;
    OriginId origin;
  };

  // The operand, and the part of the range that lies in its buffer.
  std::pair<const Touch*, Range> locate(Address address, i64 size, Mode unwanted, Owner owner) const {
    const Range bytes = Region(static_cast<i64>(address.offset), size).span();
    const Touch* found = nullptr;
    u32 tried = 0;
    for (const Touch& touch : event_->touches) {
      const bool matches =
          touch.mode() != unwanted && touch.buffer->space == address.space && touch.operand->owner == owner;
      if (!matches || !touch.buffer->bounds.meets(bytes)) continue;
      if (found == nullptr || touch.region.span().meets(bytes)) found = &touch;
      if (unwanted == Mode::Read || touch.region.span().meets(bytes) || ++tried == kTouchesTried) break;
    }
    return {found, found != nullptr ? bytes & found->buffer->bounds : Range{}};
  }

  template <class Visitor>
  void visitUndefined(Address src, i64 size, Visitor visit) {
    const auto [source, bytes] = locate(src, size, Mode::Write, Owner::Self);
    if (source == nullptr) return;
    source->buffer->values.forEachUndefined(bytes, [&](Range part, OriginId origin) {
      if (origin == kNeverWritten && std::exchange(lastSource_, source) != source)
        lastOrigin_ = checker_->originAt(*event_, *source);
      visit(part, origin != kNeverWritten ? origin : lastOrigin_);
    });
  }

  void taint(Address dst, i64 size, OriginId origin) {
    const auto [destination, bytes] = locate(dst, size, Mode::Read, dstOwner);
    if (destination == nullptr) return;
    Buffer* buffer = destination->buffer;
    Taint* last = taints_.empty() ? nullptr : &taints_.back();
    if (last != nullptr && last->buffer == buffer && last->origin == origin &&
        last->bytes.end == bytes.begin) {
      last->bytes.end = bytes.end;
    } else {
      taints_.push_back({buffer, bytes, origin});
    }
  }

  const MemoryEvent* event_;
  InitChecker* checker_;
  const Touch* lastSource_ = nullptr;
  OriginId lastOrigin_ = kNeverWritten;
  std::vector<Taint> taints_;
};

InitChecker::InitChecker(const CheckerInputs& inputs)
    : context_(&inputs.context),
      memory_(&inputs.memory),
      undefined_(&inputs.undefined),
      task_(inputs.launch.task->id) {}

void InitChecker::on(const Issued<StackVariable>& event) {
  const StackVariable& variable = event.record;
  if (variable.offset > kStackBytes || variable.size > kStackBytes - variable.offset) return;
  const auto begin = static_cast<i64>(variable.offset);
  memory_->onChip(event.actor.core, Space::Stack)
      ->values.undefine({begin, begin + static_cast<i64>(variable.size)}, kNeverWritten);
}

void InitChecker::spread(const Touch& touch) { touch.buffer->shared->spread(*touch.buffer, touch.region); }

// What a faulty instruction writes counts as defined.
void InitChecker::checkUndefined(MemoryEvent event) {
  const auto allDefined = [](const Touch& touch) { return touch.buffer->values.allDefined(touch.region); };
  const auto anyDefined = [](const Touch& touch) { return touch.buffer->values.anyDefined(touch.region); };
  bool excused = event.faulty || event.actor.traits.unchecked;
  bool carries = false;
  for (auto rest = event.touches; !rest.empty() && !excused;) {
    const Operand* operand = rest.front().operand;
    const auto touches =
        rest.first(std::ranges::find_if(rest, [&](const Touch& touch) { return touch.operand != operand; }) -
                   rest.begin());
    rest = rest.subspan(touches.size());
    if (operand->mode == Mode::Write || operand->role == Role::Touched || operand->demand == Demand::Nothing)
      continue;
    if (std::ranges::all_of(touches, allDefined)) continue;
    carries = true;
    if (racesAt(event, touches.front().buffer, spanOf(touches))) continue;
    const bool wholly = std::ranges::none_of(touches, anyDefined);
    excused = wholly || operand->demand == Demand::AllDefined ||
              (undefined_->strict() && operand->start.space != Space::Stack);
    if (excused) noteUse(event.actor, touches, wholly);
  }

  Tracer tracer(event, *this);
  if (carries && !excused) {
    event.values.trace(tracer);
    for (const Touch& touch : event.touches) {
      if (touch.mode() != Mode::Atomic) continue;
      touch.region.forEachRun([&](Range run) {
        const Address address{touch.buffer->space, static_cast<u64>(run.begin)};
        tracer.copy(address, address, run.size());
      });
    }
  }
  for (const Touch& touch : event.touches) {
    if (givesValues(touch)) touch.buffer->values.define(touch.region);
  }
  tracer.apply();
  for (const Touch& touch : event.touches) {
    if (givesValues(touch) && touch.buffer->shared != nullptr) spread(touch);
  }
}

OriginId InitChecker::originAt(const MemoryEvent& event, const Touch& source) {
  const Actor& actor = event.actor;
  if (racesAt(event, source.buffer, source.region.span())) return UndefinedReads::kRacing;
  return undefined_->reads().noteOrigin(*source.buffer, source.region.span(), actor.stack, task_,
                                        [&] { return context_->siteOf(actor, "first read"); });
}

void InitChecker::noteUse(const Actor& actor, std::span<const Touch> operand, bool wholly) {
  for (const Touch& touch : operand) {
    const std::optional<Undefined> undefined = undefined_->firstIn(*touch.buffer, touch.region);
    if (!undefined) continue;
    const OriginId read = undefined_->reads().noteUse(*touch.buffer, spanOf(operand), actor.stack, task_);
    const Use use{actor, touch.mode(), *touch.buffer, touch.region.span(), undefined->bytes, wholly, 0};
    ++uses_.try_emplace({read, undefined->origin}, use).first->second.count;
    return;
  }
}

void InitChecker::on(const OutcomeUnknown& /*event*/) {
  undefined_->giveUp();
  uses_.clear();
}

void InitChecker::on(const LaunchEnded& /*event*/) {
  UndefinedReads& reads = undefined_->reads();
  for (const auto& [ids, use] : std::exchange(uses_, {})) {
    const auto [read, origin] = ids;
    if (reads.races(read) || reads.races(origin)) continue;
    const auto state = [&] {
      return fault::UndefinedRead{context_->siteOf(use.actor, nounOf(use.mode), use.span),
                                  use.mode,
                                  use.object,
                                  use.wholly ? use.span : use.undefined,
                                  use.undefined,
                                  reads.siteOf(origin)};
    };
    Finding* finding =
        context_->add({Kind::UninitializedRead, use.actor.stack, reads.stackOf(origin)}, state, use.count);
    reads.noteSuspect({finding, use.count, read, origin, undefined_->process(), task_});
  }
}

}  // namespace npusan
