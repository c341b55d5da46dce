#include "host_analyzer/checkers/kernel/initialisation.h"

#include "host_analyzer/checkers/tasks/job.h"
#include "host_analyzer/checkers/tasks/transfers.h"

namespace npusan {
namespace {

Range spanOf(std::span<const Touch> operand) {
  Range span = operand.front().region.span();
  for (const Touch& touch : operand)
    span = {std::min(span.begin, touch.region.span().begin), std::max(span.end, touch.region.span().end)};
  return span;
}

// Calls `visit` with the touches of each operand whose values the instruction takes, if any is undefined.
template <class Visitor>
void forEachUndefinedSource(std::span<const Touch> rest, Visitor visit) {
  while (!rest.empty()) {
    const Operand* operand = rest.front().operand;
    const auto touches =
        rest.first(std::ranges::find_if(rest, [&](const Touch& touch) { return touch.operand != operand; }) -
                   rest.begin());
    rest = rest.subspan(touches.size());
    if (operand->mode == Mode::Write || operand->role == Role::Touched || operand->demand == Demand::Nothing)
      continue;
    if (std::ranges::any_of(
            touches, [](const Touch& touch) { return !touch.buffer->values.allDefined(touch.region); }))
      visit(touches);
  }
}

bool isWhollyUndefined(std::span<const Touch> operand) {
  return std::ranges::none_of(
      operand, [](const Touch& touch) { return touch.buffer->values.anyDefined(touch.region); });
}

// An instruction's record does not say which of these it has taken.
Register standInFor(Register name) {
  if (name == Register::PadValueOutToUb || name == Register::PadValueOutToL1) return Register::MovPadValue;
  return name == Register::PaddingB ? Register::Padding : name;
}

}  // namespace

InitChecker::InitChecker(const CheckerInputs& inputs)
    : context_(&inputs.context),
      memory_(&inputs.memory),
      undefined_(&inputs.undefined),
      task_(inputs.launch.task->id) {}

void InitChecker::on(TurnsProposed& turns, const PerCore& core) const {
  if (turns.refused || !undefined_->trusted()) return;
  const auto isPlain = [](const RepeatedAccess& access) {
    return access.buffer->shared == nullptr &&
           (access.operand.mode == Mode::Write || access.buffer->values.allDefined(access.reach));
  };
  turns.refused = core.metUndefinedAt >= turns.latestTurn || !std::ranges::all_of(turns.accesses, isPlain);
}

void InitChecker::on(const TurnsSkipped& turns) const {
  for (const RepeatedAccess& access : turns.accesses) {
    const Region bytes = access.skipped();
    if (undefined_->trusted() && givesValues({access.buffer, &access.operand, bytes}))
      access.buffer->values.define(bytes);
  }
}

void InitChecker::on(const Issued<SetRegister>& event, PerCore& core) {
  Epoch& setAt = core.setAt[indexOf(standInFor(event.record.name))];
  if (setAt == 0) setAt = event.actor.epoch;
}

void InitChecker::on(const Issued<QueueEvent>& event, PerCore& core) {
  const QueueEvent& queue = event.record;
  core.recycling =
      queue.op == QueueOp::Allocate && queue.buffer != 0 && !core.allocated.insert(queue.buffer).second;
}

void InitChecker::on(const Issued<TensorOrigin>& event, PerCore& core) {
  const TensorOrigin& tensor = event.record;
  const Space space = tensor.address.space;
  if (!std::exchange(core.recycling, false) || space == Space::Stack || space == Space::GM) return;
  Buffer* buffer = memory_->onChip(event.actor.core, space);
  if (buffer == nullptr) return;
  const Range bytes = rangeAt(tensor.address.offset, tensor.size) & buffer->bounds;
  std::erase_if(core.recycled,
                [&](const Recycled& old) { return old.buffer == buffer && old.bytes.meets(bytes); });
  if (!bytes.empty()) core.recycled.push_back({buffer, bytes, event.actor.epoch});
}

void InitChecker::forgetLeftOvers(MemoryEvent event, std::vector<Recycled>& recycled) {
  std::erase_if(recycled, [&](const Recycled& old) {
    const auto first = std::ranges::find_if(event.touches, [&](const Touch& touch) {
      return touch.buffer == old.buffer && touch.region.span().meets(old.bytes);
    });
    if (event.actor.epoch < old.since || first == event.touches.end()) return false;
    const bool refills = first->mode() == Mode::Write && givesValues(*first) &&
                         first->region.covers(Region(old.bytes.begin, old.bytes.size()));
    // Another core's copy has no place in this core's program, so it may have been the refill.
    if (!refills && !old.buffer->filledByOthers) old.buffer->values.undefineRest(old.bytes, kLeftOver);
    return true;
  });
}

void InitChecker::on(const Issued<StackVariable>& event) {
  const StackVariable& variable = event.record;
  if (variable.offset > kStackBytes || variable.size > kStackBytes - variable.offset) return;
  const auto begin = static_cast<i64>(variable.offset);
  memory_->onChip(event.actor.core, Space::Stack)
      ->values.undefine({begin, begin + static_cast<i64>(variable.size)}, kNeverWritten);
}

// All the uses of one variable are one finding.
void InitChecker::on(const Issued<UnsetValue>& event) const {
  const Actor& actor = event.actor;
  if (actor.traits.unchecked) return;
  const Stacks& stacks = context_->verdict.stacks;
  const StackId named =
      event.record.source != 0 ? context_->program.siteAt(event.record.source).stack : kNoStack;
  const StackId source = stacks.callersOf(named);
  const std::string_view variable = stacks.top(named).function;
  const auto aspect = static_cast<u32>(std::hash<std::string_view>()(variable));
  context_->add({Kind::UninitializedRead, source != kNoStack ? source : actor.stack, kNoStack, aspect}, [&] {
    return fault::UnsetScalar{context_->siteOf(actor, "use"), event.record.use, source, variable};
  });
}

void InitChecker::spread(const Touch& touch) { touch.buffer->shared->spread(*touch.buffer, touch.region); }

// What a faulty instruction writes counts as defined.
void InitChecker::checkUndefined(MemoryEvent event, PerCore& core) {
  core.metUndefinedAt = std::max(core.metUndefinedAt, event.actor.epoch);
  UndefinedFlow flow(event, *context_, *memory_, undefined_->reads(), task_);
  if (!event.faulty && !event.actor.traits.unchecked && checkSources(event, core)) carry(event, core, flow);
  for (const Touch& touch : event.touches) {
    if (givesValues(touch)) touch.buffer->values.define(touch.region);
  }
  flow.apply();
  for (const Touch& touch : event.touches) {
    if (givesValues(touch) && touch.buffer->shared != nullptr) spread(touch);
  }
}

// False after a finding.
bool InitChecker::checkSources(const MemoryEvent& event, const PerCore& core) {
  // With no destination there is nowhere to follow values to.
  const bool endsHere = std::ranges::none_of(event.touches, givesValues);
  bool used = false;
  forEachUndefinedSource(event.touches, [&](std::span<const Touch> touches) {
    const Operand& operand = *touches.front().operand;
    const bool strict = undefined_->strict() && operand.start.space != Space::Stack;
    const bool carried =
        operand.demand == Demand::InRegister || (operand.demand == Demand::Carried && !endsHere);
    if (used || (carried && !strict)) return;
    if (racesAt(event, touches.front().buffer, spanOf(touches))) return;
    const bool wholly = isWhollyUndefined(touches);
    used = wholly || strict || operand.demand == Demand::AllDefined;
    if (used) noteUse(event.actor, touches, wholly);
  });
  if (used || !undefined_->strict()) return !used;
  const Footprint::Sampled sampled = event.values.sampled();
  for (const Register name : {sampled.scale, sampled.slope, sampled.filler}) {
    if (!isUnset(name, event.actor, core)) continue;
    context_->report(event.actor,
                     [&] { return fault::UnsetRegisterRead{context_->siteOf(event.actor, "read"), name}; });
    return false;
  }
  return true;
}

void InitChecker::carry(const MemoryEvent& event, const PerCore& core, UndefinedFlow& flow) {
  const Footprint::Sampled sampled = event.values.sampled();
  for (const Register name : {sampled.scale, sampled.slope}) {
    if (isUnset(name, event.actor, core)) return flow.spoilAll(name);
  }
  flow.fillerUnset = isUnset(sampled.filler, event.actor, core);
  if (!event.values.trace(flow)) {
    forEachUndefinedSource(event.touches, [&](std::span<const Touch> touches) {
      if (isWhollyUndefined(touches)) flow.spoilAll(touches.front());
    });
  }
  for (const Touch& touch : event.touches) {
    if (touch.mode() != Mode::Atomic) continue;
    touch.region.forEachRun([&](Range run) {
      const Address address{touch.buffer->space, static_cast<u64>(run.begin)};
      flow.copy(address, address, run.size());
    });
  }
}

void InitChecker::noteUse(const Actor& actor, std::span<const Touch> operand, bool wholly) {
  for (const Touch& touch : operand) {
    const std::vector<Undefined> faults = undefined_->faultsIn(*touch.buffer, touch.region);
    if (faults.empty()) continue;
    const OriginId read = undefined_->reads().noteUse(*touch.buffer, spanOf(operand), actor.stack, task_);
    const Use use{actor, touch.mode(), *touch.buffer, touch.region.span(), faults.front().bytes, wholly, 0};
    ++uses_.try_emplace({read, faults.front().origin}, use).first->second.count;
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
                                  reads.describe(origin),
                                  undefined_->strict()};
    };
    Finding* finding =
        context_->add({Kind::UninitializedRead, use.actor.stack, reads.stackOf(origin)}, state, use.count);
    reads.noteSuspect({finding, use.count, read, origin, undefined_->process(), task_});
  }
}

}  // namespace npusan
