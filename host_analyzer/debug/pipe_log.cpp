#include "host_analyzer/debug/pipe_log.h"

#include "host_analyzer/findings/own_lines.h"

namespace npusan {

void PipeLog::add(const WalkedInstruction& instruction) {
  if (instruction.isBookkeeping) return;
  const Actor& actor = instruction.actor;
  CoreLog& core = cores_[actor.core];
  core.lastIssued[actor.queue()] = actor;
  const auto note = [&](const auto& flag, bool waits) {
    const FlagName name{flag.from, flag.to, flag.id};
    FlagUse& use = core.flags.try_emplace(slotOf(name), FlagUse{name}).first->second;
    ++(waits ? use.waits : use.sets);
    (waits ? use.lastWait : use.lastSet) = actor.stack;
  };
  if (const auto* set = instruction.as<SetFlag>()) note(*set, false);
  if (const auto* wait = instruction.as<WaitFlag>()) note(*wait, true);
  if (const auto* hard = instruction.as<HardwareFlag>(); hard != nullptr && !hard->isVirtual)
    note(*hard, hard->wait);
}

std::string PipeLog::describe(u32 core, const LaunchContext& context, const CoreReplay* replay) const {
  std::string text = fmt::format("{} in launch {}, {}\n", context.nameOfCore(core), context.id.number,
                                 printable(context.kernel));
  if (!cores_.contains(core)) return text + "  has issued nothing\n";
  const auto at = [&context](StackId stack) {
    return printable(lineOf(ownFrame(context.verdict.stacks, stack)));
  };
  const auto named = [&](const Actor& actor) {
    return context.instructionOf(actor) + " at " + at(actor.stack);
  };
  for (const auto& [queue, last] : cores_.at(core).lastIssued) {
    text += fmt::format("  pipe {:4}  last issued {}", nameOf(last.pipe), named(last));
    if (const auto* held = replay != nullptr ? replay->queue(queue) : nullptr;
        held != nullptr && !held->empty()) {
      text += fmt::format("; held up by {}, with {} behind it", named(held->front().operation.actor),
                          counted(held->size() - 1, "instruction"));
    }
    text += "\n";
  }
  for (const auto& [slot, use] : cores_.at(core).flags) {
    const char* state = use.sets > use.waits ? "set" : use.sets < use.waits ? "awaited" : "clear";
    text += fmt::format("  flag {}→{} #{}  {}", nameOf(use.name.from), nameOf(use.name.to),
                        use.name.id % kEventIds, state);
    if (use.sets > 0) text += fmt::format("; {}, the last at {}", counted(use.sets, "set"), at(use.lastSet));
    if (use.waits > 0)
      text += fmt::format("; {}, the last at {}", counted(use.waits, "wait"), at(use.lastWait));
    text += "\n";
  }
  return text;
}

}  // namespace npusan
