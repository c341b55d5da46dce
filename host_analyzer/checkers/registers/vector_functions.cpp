#include "host_analyzer/checkers/registers/vector_functions.h"

#include "host_analyzer/findings/diagnostics/accesses.h"
#include "host_analyzer/findings/diagnostics/races.h"

namespace npusan {
namespace {

std::optional<FunctionOrder::Access> functionAccessOf(const MemoryEvent& event) {
  using enum AccessStream;
  if (const auto* load = std::get_if<RegisterLoad>(event.values.record()))
    return {{event.actor, VectorLoad, load->variable, load->value}};
  if (const auto* store = std::get_if<RegisterStore>(event.values.record()))
    return {{event.actor, VectorStore, store->variable, store->value}};
  if (event.touches.empty() || event.values.record() != nullptr) return std::nullopt;
  return {{event.actor, event.touches.front().mode() == Mode::Read ? ScalarLoad : ScalarStore}};
}

Mode modeOfStream(AccessStream stream) {
  return stream == AccessStream::VectorLoad || stream == AccessStream::ScalarLoad ? Mode::Read : Mode::Write;
}

}  // namespace

void VectorFunctionChecker::on(const Started<VectorFunction>& event, PerCore& core) const {
  core.inside = event.record.entering && seeksRaces_;
  core.start = event.actor.stack;
  core.order.restart();
  for (const auto& [variable, store] : std::exchange(core.unfinished, {})) reportLostTail(store);
}

void VectorFunctionChecker::reportLostTail(const Actor& store) const {
  context_->report(store, [&] {
    return fault::BadOperand{
        context_->siteOf(store, "issue"),
        "a vstas (StoreUnAlignPost) at the address where it ends, or its last bytes are never written"};
  });
}

void VectorFunctionChecker::on(const Started<UnalignedTail>& event, PerCore& core) const {
  if (const auto earlier = core.unfinished.find(event.record.variable);
      event.record.dropsEarlier && earlier != core.unfinished.end())
    reportLostTail(earlier->second);
  if (event.record.bytes == 0) {
    core.unfinished.erase(event.record.variable);
  } else {
    core.unfinished.insert_or_assign(event.record.variable, event.actor);
  }
}

void VectorFunctionChecker::check(MemoryEvent event, PerCore& core) const {
  if (event.actor.pipe != Pipe::V || event.clocks == nullptr) return;
  const std::optional<FunctionOrder::Access> access = functionAccessOf(event);
  if (!access) return;
  core.order.begin(*access);
  for (const Touch& touch : event.withinTensors != nullptr ? *event.withinTensors : event.touches) {
    if (touch.buffer->space != Space::UB) continue;
    for (const FunctionOrder::Conflict& conflict : core.order.touch(touch.region))
      report(*access, touch, conflict, core.start);
  }
}

void VectorFunctionChecker::report(const FunctionOrder::Access& access, const Touch& touch,
                                   const FunctionOrder::Conflict& conflict, StackId start) const {
  const FunctionOrder::Access& earlier = conflict.earlier;
  const Mode earlierMode = modeOfStream(earlier.stream);
  const Stacks& stacks = context_->verdict.stacks;
  // The library's own functions often leave out the barrier before a store, and no caller can add it.
  if (touch.mode() != Mode::Read && stacks.userPart(access.actor.stack) == stacks.userPart(start) &&
      stacks.top(start).library)
    return;
  touch.races = true;
  if (earlierMode == Mode::Read)
    undefinedReads_->excuse(*touch.buffer, touch.region.span(), earlier.actor.stack,
                            {task_.lane, task_.tick - 1});
  context_->reportPair(access.actor, earlier.actor, [&] {
    const Frame& top = stacks.top(access.actor.stack);
    return fault::RaceInFunction{
        {*touch.buffer, conflict.bytes,
         context_->siteOf(access.actor, nounOf(touch.mode()), touch.region.span()), touch.mode(),
         context_->siteOf(earlier.actor, nounOf(earlierMode), conflict.bytes), earlierMode,
         fault::Assumption::StreamsOfFunction},
        {earlier.actor.stack,
         access.actor.stack,
         {Pipe::V, Pipe::V, {}, std::pair(earlier.stream, access.stream)},
         top.library && !top.function.starts_with("asc_")},
        stacks.partingFrame(access.actor.stack, earlier.actor.stack)};
  });
}

}  // namespace npusan
