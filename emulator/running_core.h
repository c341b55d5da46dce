// A core while it runs a kernel. An instruction takes effect when it is issued, unless its pipe
// is held up by a wait: then it queues, as on the hardware, while issue and the other pipes go on.
#pragma once

#include <deque>
#include <functional>

#include "emulator/execute/moves.h"
#include "emulator/execute/scalar.h"
#include "emulator/execute/vector.h"
#include "emulator/fiber.h"
#include "emulator/signals.h"

namespace npusan::model {

class RunningCore {
 public:
  RunningCore(Chip chip, const LaunchShape& shape, u32 index, GlobalMemory& gm, CrossCoreSignals& crossCore,
              Fiber& fiber);

  // From the scheduler.

  void start(std::function<void()> kernel);
  // Runs what has become ready in the pipes' queues. True if anything had.
  bool pump();
  bool runnable() const { return !returned_ && !trapped_ && (!awaited_ || awaited_()); }
  void resume() { fiber_->resume(); }
  u32 index() const { return index_; }
  bool returned() const { return returned_; }
  bool trapped() const { return trapped_; }
  bool finished() const { return returned_ && queued_ == 0; }

  // From the kernel.

  template <class Instruction>
  u64 issue(Pipe declared, const Instruction& instruction) {
    if constexpr (requires { u64{execute(core, instruction)}; }) {
      const u64 result = execute(core, instruction);
      if constexpr (requires { instruction.address; }) noteGmRead(instruction.address);
      return result;
    } else {
      const Pipe pipe = pipeOf(instruction, declared);
      enqueue(pipe, [this, pipe, instruction] { return tryRun(pipe, instruction); });
      if constexpr (requires { instruction.src.space; }) noteGmRead(instruction.src);
      return 0;
    }
  }
  u64 issue(Pipe declared, const Barrier& barrier);
  u64 issue(Pipe declared, const BufferLock& lock);
  u64 issue(Pipe declared, const SoftSync& marker);
  u64 issue(Pipe declared, const Trap& trap);
  u64 issue(Pipe declared, const Annotation& annotation);

  // One turn of a polling loop has found nothing new. No counter can end an endless one.
  void poll(bool endless);
  // Keeps a loop that npusan does not recognise as polling from starving the core it waits for.
  void countScalarAccess() {
    if (++accessesThisTurn_ == kAccessesPerTurn) yield();
  }

  Core core;

 private:
  static constexpr u32 kAccessesPerTurn = 1U << 20U;

  template <class Step>
  void enqueue(Pipe pipe, Step step) {
    const u32 queue = queueOf(pipe);
    if (queues_[queue].empty() && step()) {
      if (queued_ > 0) pump();
      return;
    }
    queues_[queue].emplace_back(step);
    ++queued_;
    if (queue == queueOf(Pipe::S)) waitUntil([this] { return queues_[queueOf(Pipe::S)].empty(); });
  }

  template <class Instruction>
  bool tryRun(Pipe pipe, const Instruction& instruction) {
    if constexpr (requires { signals_.tryRun(instruction); }) {
      return signals_.tryRun(instruction);
    } else if constexpr (requires { crossCore_->tryRun(index_, instruction); }) {
      return crossCore_->tryRun(index_, instruction);
    } else {
      if (signals_.awaitsTrigger()) {
        core.observer = [this, pipe](Address address, u64 /*size*/, bool /*write*/) {
          signals_.noteTouch(pipe, address.space);
        };
      }
      execute(core, instruction);
      core.observer = nullptr;
      return true;
    }
  }

  void noteGmRead(Address address, bool polling = false);
  void yield();
  void waitUntil(std::function<bool()> condition);
  void waitForGmChange();

  u32 index_;
  Fiber* fiber_;
  CrossCoreSignals* crossCore_;
  CoreSignals signals_;
  std::array<std::deque<std::function<bool()>>, kQueues> queues_;
  u64 queued_ = 0;
  std::function<bool()> awaited_;
  bool returned_ = false;
  bool trapped_ = false;
  u32 accessesThisTurn_ = 0;

  // What this core has done since GM last changed.
  struct Idling {
    u64 gmVersion = 0;
    u32 endlessPolls = 0;
    u32 rereads = 0;
    std::array<u64, 4> lastReads{};
  };
  Idling& idling();
  Idling idling_;
};

}  // namespace npusan::model
