// The rarer instructions that order pipes and cores. Flags and barriers are inlined into the replay's loop.
#include "host_analyzer/replay/core_replay.h"

namespace npusan {

bool CoreReplay::issue(const BufferLock& lock) {
  current_.releasesBefore = flags_.noteLock(current_.actor, lock);
  return true;
}

bool CoreReplay::issue(const SoftSync& /*sync*/) {
  current_.inSoftSync = !current_.inSoftSync;
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const DataBarrier& barrier) {
  if (barrier.coversUb()) clocks_.order(operation.actor.queue(), operation.actor.queue());
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const HardwareFlag& flag) {
  if (flag.wait) return flags_.tryWait({flag.from, flag.to, flag.id}) != nullptr;
  flags_.arm(operation.actor, flag);
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const BufferLock& lock) {
  return flags_.tryLock(lock, operation.releasesBefore);
}

bool CoreReplay::tryRun(const Operation& operation, const CrossCoreSignal& signal) {
  launch_->crossCore.signal(operation.actor, signal, clocks_.done(operation.actor.queue()));
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const CrossCoreWait& wait) {
  return launch_->crossCore.tryWait(operation.actor, wait, clocks_.known(operation.actor.queue()));
}

bool CoreReplay::tryRun(const Operation& operation, const SoftSync& sync) {
  if (!operation.inSoftSync)
    return launch_->crossCore.tryLeave(operation.actor, sync, clocks_.known(queueOf(Pipe::S)));
  if (!othersIdle()) return false;
  clocks_.drain();
  launch_->crossCore.enter(operation.actor, sync, clocks_.issue());
  return true;
}

// The model holds a function back until its pipe is free, unless only what is issued after it can free the
// pipe.
bool CoreReplay::tryRun(const Operation& operation, const VectorFunction& function) {
  if (function.entering && &operation != &current_) {
    context_->verdict.noteGap(
        fmt::format("the vector function at {} waits for something that is issued after it, and ran too "
                    "early on the model",
                    lineOf(context_->userFrameOf(operation.actor))));
  }
  return true;
}

bool CoreReplay::tryRun(const Operation& /*operation*/, const MessageMark& mark) {
  launch_->crossCore.pass(mark, clocks_.done(queueOf(mark.pipe)), clocks_.known(queueOf(Pipe::S)));
  return true;
}

}  // namespace npusan
