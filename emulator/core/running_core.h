// A core while it runs a kernel. An instruction takes effect when it is issued, unless its pipe
// is held up by a wait: then it queues, as on the hardware, while issue and the other pipes go on.
// Under a schedule that is not eager it only starts then, and a Deferral says when it takes effect.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include "emulator/core/core_variables.h"
#include "emulator/core/fiber.h"
#include "emulator/core/poll_watch.h"
#include "emulator/core/signals.h"
#include "emulator/execute/moves.h"
#include "emulator/execute/registers.h"
#include "emulator/execute/scalar.h"
#include "emulator/execute/vector.h"
#include "emulator/schedule/deferral.h"
#include "emulator/threads/thread_block.h"

namespace npusan::model {

class RunningCore {
 public:
  RunningCore(Chip chip, const LaunchShape& shape, u32 index, GlobalMemory& gm, CrossCoreSignals& crossCore,
              Fiber& fiber);

  // From the scheduler.

  void start(std::function<void()> kernel);
  void follow(Schedule& schedule, bool autoSync, u64* lastSite);
  // Runs what has become ready in the pipes' queues. True if anything had.
  bool pump();
  bool runnable() const { return !trapped_ && (scalarCanRun() || threadsAre(ThreadBlock::State::Ready)); }
  void resume() {
    if (threads_) runThreads();
    if (trapped_ || !scalarCanRun()) return;
    core.allowHeldCopies(!deferral_);
    fiber_->resume();
    core.allowHeldCopies(false);
  }
  // Another RunningCore has done its work.
  void skip() { returned_ = true; }
  u32 index() const { return index_; }
  // And its threads, which write records too.
  bool returned() const { return returned_ && threadBlocksLeft_ == 0; }
  bool trapped() const { return trapped_; }
  bool finished() const { return returned_ && queued_ == 0 && !hasInFlight(); }

  // It is in a loop that only a change of GM can end.
  bool awaitsGm() const { return awaitsGm_ || threadsAre(ThreadBlock::State::Spinning); }
  // It seems to wait for GM to change, in a loop that may also end by itself. It can run, but has nothing new
  // to see.
  bool dozes() const { return dozes_ && !watch_.news(); }
  // What such a loop reads.
  const std::vector<PollWatch::Place>& polledPlaces() const { return watch_.places(); }
  // It stops after the instruction that it is issuing, or else after its next.
  void interrupt() { interrupted_ = true; }

  // On a chip, issue goes on past a vector function that has to wait. True if this core now does so too.
  bool runFunctionEarly() { return std::exchange(awaitsVectorPipe_, false); }

  // Why the kernel has stopped though it waits for no flag or signal.
  enum class Pause : u8 { None, Idle, GivingWay };
  Pause pause() const { return threads_ && threads_->mayPoll() && !scalarCanRun() ? Pause::Idle : pause_; }
  bool hasInFlight() const { return deferral_ && !deferral_->inFlight().empty(); }
  InFlight& inFlight() { return deferral_->inFlight(); }

  // From the kernel.

  template <class Instruction>
  u64 issue(Pipe declared, const Instruction& instruction) {
    if constexpr (requires { u64{execute(core, instruction)}; }) {
      if (deferral_) prepare(instruction);
      const u64 result = execute(core, instruction);
      if constexpr (requires { instruction.address; }) noteGmRead(instruction.address, Read::Scalar);
      if constexpr (std::is_same_v<Instruction, ScalarAccess>) {
        if (instruction.op == ScalarOp::LoadDevice) noteUncachedRead(instruction.address);
      }
      stopIfInterrupted();
      return result;
    } else {
      const Pipe pipe = pipeOf(instruction, declared);
      const bool flagged = hasUnitFlag(instruction);
      if (flagged) enqueue(pipe, [this, turn = flaggedIssued_++] { return flaggedRun_ == turn; });
      if (deferral_) [[unlikely]] {
        issueDeferred(pipe, instruction);
      } else if (queued_ > 0 || !tryRun(pipe, instruction)) {
        issueBehindOthers(pipe, instruction);
      }
      if (flagged) enqueue(pipe, [this] { return ++flaggedRun_, true; });
      if constexpr (requires { instruction.src.space; }) noteGmRead(instruction.src, Read::Copy);
      if constexpr (std::is_same_v<Instruction, CacheFlush>) noteFlush(instruction.address);
      stopIfInterrupted();
      return 0;
    }
  }
  template <class Usual, class Rare>
  u64 issue(Pipe declared, const Either<Usual, Rare>& either) {
    return either.isRare ? issue(declared, either.rare) : issue(declared, either.usual);
  }
  u64 issue(Pipe declared, const Barrier& barrier);
  u64 issue(Pipe declared, const BufferLock& lock);
  u64 issue(Pipe declared, const SoftSync& marker);
  u64 issue(Pipe declared, const Trap& trap);
  u64 issue(Pipe declared, const Annotation& annotation);
  // A vector function is compiled code, so it runs at once and whole, as soon as pipe V is free for it.
  u64 issue(Pipe declared, const VectorFunction& function);
  u64 issue(Pipe /*declared*/, const MemoryBarrier& /*barrier*/) { return 0; }
  u64 issue(Pipe /*declared*/, const RegisterCompute& instruction) { return compute(core, instruction); }
  template <class Record>
  u64 issue(Pipe /*declared*/, const TransferAs<Record>& instruction) {
    return transfer(core, instruction), 0;
  }

  // Leaves the kernel for good.
  [[noreturn]] void abandon();

  void startThreads(ThreadWork work);
  bool hasStartedThreads() const { return hasStartedThreads_; }
  // After that, the scalar unit may poll what they write. They then run once the load has taken its value,
  // and this gives a copy of the bytes.
  u8* loadBesideThreads(const ScalarUse& load, u8* bytes);

  // One turn of a polling loop has found nothing new. No counter can end an endless one.
  void poll(bool endless);
  // Another sort of loop goes round again, and what it has read may be the reason.
  void noteTestedRead() {
    idling_.reads.tested = idling_.flushes.tested = uncached_.tested = testedInLongTurn_ = true;
  }
  // After a volatile load of SSBuffer.
  void noteSsBufferPoll(u64 offset) { noteGmRead({Space::SSBUF, offset}, Read::Scalar); }
  // Keeps a loop that npusan does not recognise as polling from starving the core it waits for.
  void countScalarAccess() {
    if (++accessesThisTurn_ == kAccessesPerTurn) endLongTurn();
  }
  // Before compiled code loads, stores, copies or fills.
  void prepareScalar(std::initializer_list<ScalarUse> uses) {
    if (deferral_) [[unlikely]]
      startScalar(uses);
  }
  // Before a record function reads the operands of a vector instruction.
  void prepareVectorOperands() {
    if (deferral_) deferral_->finishVectorOperands();
  }
  // Before memory is read for printing, which no race is reported on.
  void preparePrinting() {
    if (deferral_) inFlight().finishAll();
  }

  Core core;
  CoreVariables variables;

 private:
  static constexpr u32 kAccessesPerTurn = 1U << 20U;

  // Multiplies and fixpipes with the unit flag take turns at L0C, even while one of the two pipes is held up.
  template <class Instruction>
  static bool hasUnitFlag(const Instruction& instruction) {
    if constexpr (requires { instruction.unitFlag; }) return instruction.unitFlag >= UnitFlag::Keep;
    return false;
  }

  template <class Step>
  void enqueue(Pipe pipe, Step step) {
    const u32 queue = queueOf(pipe);
    if (queues_[queue].empty() && step()) {
      if (queued_ > 0) pump();
      return;
    }
    queues_[queue].emplace_back(std::move(step));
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
      if (signals_.awaitsTrigger()) [[unlikely]] {
        runWatchingForTriggers(pipe, [&] { execute(core, instruction); });
      } else {
        execute(core, instruction);
      }
      return true;
    }
  }

  template <class Instruction>
  [[gnu::noinline]] void issueBehindOthers(Pipe pipe, const Instruction& instruction) {
    enqueue(pipe, [this, pipe, instruction] { return tryRun(pipe, instruction); });
  }

  template <class Instruction>
  [[gnu::noinline]] void issueDeferred(Pipe pipe, const Instruction& instruction) {
    if constexpr (requires { deferral_->note(instruction); }) {
      keepsTurn_ = false;
      if constexpr (std::is_same_v<Instruction, CrossCoreSignal>) prepare(instruction);
      enqueue(pipe, [this, pipe, instruction] {
        return tryRun(pipe, instruction) && (deferral_->note(instruction), true);
      });
    } else {
      defer(pipe, tiesOf(instruction), [this, instruction] { execute(core, instruction); });
    }
  }

  // In running_core_deferred.cpp.
  void defer(Pipe pipe, Ties ties, std::function<void()> effect);
  void startScalar(std::initializer_list<ScalarUse> uses);
  void prepare(const ScalarAccess& access);
  void prepare(const ScalarAtomic& atomic);
  void prepare(const ReadRegister& read);
  void prepare(const ReadResult& read);
  void prepare(const CrossCoreSignal& signal);
  void noteMessage(const Annotation& annotation);
  void giveWay();

  void runWatchingForTriggers(Pipe pipe, const std::function<void()>& effect);

  // In running_core_polling.cpp.
  enum class Read : u8 { Scalar, Copy, Message };
  void noteGmRead(Address address, Read read);
  void noteFlush(Address address);
  void noteUncachedRead(Address address);
  bool yieldsAfter(u32 rereads) const;
  void endLongTurn();
  void waitForGmChange();
  void endWatchedTurn(bool dozes);
  void idle();

  // In running_core_threads.cpp.
  void runThreads();
  bool threadsAre(ThreadBlock::State state) const { return threads_ && threads_->state() == state; }

  bool scalarCanRun() const { return !returned_ && (!awaited_ || awaited_()); }
  void yield();
  // Only here has all that is recorded been issued.
  void stopIfInterrupted() {
    if (interrupted_ || (core.journal != nullptr && core.journal->failed())) [[unlikely]]
      yield();
  }
  void waitUntil(std::function<bool()> condition);

  u32 index_;
  Fiber* fiber_;
  CrossCoreSignals* crossCore_;
  CoreSignals signals_;
  std::array<std::list<std::function<bool()>>, kQueues> queues_;
  u64 queued_ = 0;
  u64 flaggedIssued_ = 0;
  u64 flaggedRun_ = 0;
  std::function<bool()> awaited_;
  bool returned_ = false;
  bool trapped_ = false;
  bool interrupted_ = false;
  bool awaitsVectorPipe_ = false;
  u32 openFunctions_ = 0;
  u32 accessesThisTurn_ = 0;

  std::shared_ptr<ThreadBlock> threads_;  // that have reached the head of the vector pipe
  u32 threadBlocksLeft_ = 0;
  bool hasStartedThreads_ = false;
  u64 versionAtLoad_ = 0;
  u32 loadsSinceChange_ = 0;
  std::vector<u64> polledUb_;
  std::vector<u8> loaded_;

  std::unique_ptr<Deferral> deferral_;  // null under the eager schedule
  Pause pause_ = Pause::None;
  bool gaveWay_ = false;    // and has since done nothing that another core could overtake or wait for
  bool keepsTurn_ = false;  // other cores must not run before the next scalar access

  // Reads that keep to the same few addresses.
  struct Rereads {
    // False if the address is new, which starts the count again.
    bool note(u64 address);

    u32 count = 0;
    bool tested = false;  // since it last yielded, a loop may have gone on because of them
    std::array<u64, 4> addresses{};
  };
  // What this core has done since GM last changed.
  struct Idling {
    u64 gmVersion = 0;
    u32 endlessPolls = 0;
    bool polled = false;
    Rereads reads;
    Rereads flushes;
  };
  Idling& idling();
  Idling idling_;
  Rereads uncached_;  // whether or not GM changes
  PollWatch watch_{core};
  bool testedInLongTurn_ = false;
  bool dozes_ = false;
  bool awaitsGm_ = false;
};

}  // namespace npusan::model
