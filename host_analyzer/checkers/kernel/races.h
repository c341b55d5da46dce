// A race is two accesses to one byte, at least one of them a write, of which neither is known to
// be complete when the other starts. These are the races inside a launch. The rules are in docs/ordering.md.
#pragma once

#include "host_analyzer/checkers/kernel/caches.h"
#include "host_analyzer/checkers/kernel/race_advice.h"
#include "recorder/chip/chips.h"

namespace npusan {

// The initialisation check has to know which reads race.
inline bool needsHistory(const AnalysisOptions& options) {
  return options.has(Tool::racecheck) || options.has(Tool::initcheck);
}
inline bool canRace(const Operand& operand) {
  return operand.role != Role::Values && operand.start.space != Space::Stack;
}

// Nothing after a polling loop is issued before its last load has returned.
inline Moment endOfPoll(const Actor& poll) {
  return {poll.core, poll.pipe == Pipe::S ? kIssueSlot : poll.queue(), poll.epoch};
}

class RaceChecker {
 public:
  explicit RaceChecker(const CheckerInputs& inputs);

  [[gnu::always_inline]] void on(const MemoryEvent& event) {
    if (!enabled_ || event.clocks == nullptr || event.inSoftSync) return;
    if (event.touches.size() == 1 && event.withinTensors == nullptr) {
      check({event.actor, event.touches.front(), event.cube, *event.clocks, event.units, event.tensors});
    } else {
      checkEach(event.actor, event.withinTensors != nullptr ? *event.withinTensors : event.touches,
                event.cube, *event.clocks, event.units, event.tensors);
    }
  }

  void on(TurnsProposed& turns) const;
  void on(const TurnsSkipped& turns) const;

  void on(const Issued<SetFlag>& set) { advice_.noteFlag(set.record.from, set.record.to, set.record.id); }
  void on(const Issued<WaitFlag>& wait) {
    advice_.noteFlag(wait.record.from, wait.record.to, wait.record.id);
  }
  void on(const Issued<HardwareFlag>& flag);
  void on(const Issued<BufferLock>& lock) { advice_.noteLock(lock.actor, lock.record); }
  void on(const OutcomeUnknown& /*event*/) { ranToEnd_ = false; }
  void on(const Started<DataBarrier>& barrier) { advice_.noteDataBarrier(barrier.actor); }
  void on(const Started<VectorFunction>& event) { advice_.noteFunction(event.actor, event.record); }
  void on(const Started<CacheFlush>& flush) { caches_.noteFlush(flush.actor, flush.record); }
  // A library says that its cores pass messages at this address, and its marks order them.
  void on(const Started<MessageMark>& mark) {
    caches_.noteMailbox(Region(static_cast<i64>(mark.record.address), 1).span().begin);
  }
  void on(const LaunchEnded& /*event*/) {
    if (ranToEnd_) caches_.checkEnd();
    advice_.finish();
  }

 private:
  // One access of an instruction. Calls get a copy, so that the short ways need not store it.
  struct Current {
    const Actor& actor;
    const Touch& touch;
    Footprint::CubeOrder cube;
    CoreClocks& clocks;
    const UnitFlags* units;
    const TensorOrigins* tensors;
    bool inPlace = false;  // it is a read, and the instruction may write the same bytes

    // How a mad treats L0C is nothing to its other operands.
    [[gnu::always_inline]] Manner mannerInCycle() const {
      return {*touch.operand, touch.operand->start.space == Space::L0C ? cube : Footprint::CubeOrder{}};
    }
  };

  [[gnu::always_inline]] void check(const Current& now) {
    const Operand& operand = *now.touch.operand;
    if (!canRace(operand)) return;
    History& history = launch_->historyOf(*now.touch.buffer);
    if (operand.start.space == Space::GM) return checkAndAdd(now, history);
    if (!history.cycle.follow(now.actor, now.mannerInCycle(), now.inPlace, now.touch.region,
                              now.clocks.known(now.actor.queue()).own))
      checkOutsideCycle(Current(now), history);
  }
  [[gnu::always_inline]] void checkAndAdd(const Current& now, History& history) {
    const Operand& operand = *now.touch.operand;
    if (now.actor.traits.polls || (operand.cached && caches_.anyStaleLines()) ||
        !history.addIfClear(now.actor, Manner(operand, now.cube), now.touch.region))
      checkAgainstHistory(Current(now), history);
  }
  void checkEach(const Actor& actor, std::span<const Touch> touches, Footprint::CubeOrder cube,
                 CoreClocks& clocks, const UnitFlags* units, const TensorOrigins* tensors);
  void checkOutsideCycle(const Current& now, History& history);
  void checkAgainstHistory(const Current& now, History& history);
  bool hasBytesToItself(const RepeatedAccess& access, std::span<const RepeatedAccess> all) const;
  static void publish(const Current& now, History& history);
  void observe(const Current& now, History& history);
  void compare(const Current& now, const Series& earlier);
  bool isLibraryMessage(const Current& now, const Actor& earlier, Range bytes) const;
  bool alwaysOrdered(const Actor& actor, const Footprint::CubeOrder& cube, const Actor& earlier,
                     const Footprint::CubeOrder& earlierCube, Space space) const;
  bool orderedByHardware(const Current& now, const Series& earlier, Range bytes) const;
  bool orderedByAutoSync(const Actor& actor, const Actor& earlier) const;
  void report(const Current& now, const Series& earlier, Range bytes);

  const LaunchContext* context_;
  OpenLaunch* launch_;
  UndefinedReads* undefinedReads_;
  bool enabled_;
  bool pollable_;
  RaceAdvice advice_;
  CacheChecker caches_;
  bool ranToEnd_ = true;
};

}  // namespace npusan
