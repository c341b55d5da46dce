// Replays one core's records. An instruction starts when it is issued unless a wait holds up its
// queue, so events reach the checkers in an order that the hardware could have produced.
#pragma once

#include <deque>

#include "host_analyzer/order/cross_core.h"
#include "host_analyzer/order/flags.h"
#include "host_analyzer/replay/checkers.h"
#include "host_analyzer/replay/instruction_cache.h"
#include "host_analyzer/replay/steady_loop.h"
#include "host_analyzer/replay/thread_replay.h"
#include "host_analyzer/replay/used_lanes.h"
#include "host_analyzer/trace/core_walk.h"

namespace npusan {

// What the cores of a launch share.
struct LaunchState {
  LaunchState(OpenLaunch& launch, Allocations& allocations, UndefinedData& undefined,
              const AnalysisOptions& options)
      : context(*launch.task->launch),
        memory(context, allocations),
        inputs{context, options, memory, launch, undefined},
        checkers(inputs),
        crossCore(context) {}

  const LaunchContext& context;
  LaunchMemory memory;
  CheckerInputs inputs;
  KernelCheckers checkers;
  CrossCore crossCore;
  LaunchThreads threads;
  Footprint footprint;       // of the instruction in hand, unless the cache has it
  bool lostRecords = false;  // from then on only the checks that need no history are made
  bool trapped = false;
};

// An issued instruction, with what its earlier records have said about it.
struct Operation {
  Actor actor;
  Record record;  // filled in only if it has to wait
  std::vector<u32> data;
  bool inSoftSync = false;
  bool illegal = false;    // this core has no such instruction
  u32 releasesBefore = 0;  // of a buffer lock
};

class CoreReplay {
 public:
  struct Queued {
    Operation operation;
    Clock whenIssued;
  };

  CoreReplay(LaunchState& launch, u32 core);
  CoreReplay(const CoreReplay&) = delete;
  CoreReplay& operator=(const CoreReplay&) = delete;

  void feed(std::string_view records, bool returned);
  // Goes on as far as it can, after a signal from another core.
  void resume();

  bool returned() const { return returned_ && backlog_.empty(); }
  bool isInOverlongFunction() const { return usedLanes_.overflows(); }
  bool waits() const { return queued_ > 0; }
  bool finished() const { return returned() && !waits(); }

  void finish();

  // For explaining a deadlock.
  const std::deque<Queued>* queue(u32 index) const { return queues_ ? &(*queues_)[index] : nullptr; }
  const Flags& flags() const { return flags_; }
  const Actor& lastGmRead() const { return lastGmRead_; }
  // Null unless a SIMT vector function is running.
  const ThreadReplay* runningThreads() const {
    return threads_ && threads_->running() ? threads_.get() : nullptr;
  }

 private:
  // These say something of the program, and no pipe runs them.
  template <class Family>
  static constexpr bool kOnlyDescribes =
      std::is_same_v<Family, StackVariable> || std::is_same_v<Family, UnsetValue> ||
      std::is_same_v<Family, TensorOperand> || std::is_same_v<Family, TensorOrigin> ||
      std::is_same_v<Family, QueueEvent> || std::is_same_v<Family, BufferCarved> ||
      std::is_same_v<Family, RuleInDoubt> || std::is_same_v<Family, Narrowing> ||
      std::is_same_v<Family, CallFrame> || std::is_same_v<Family, StackDepth>;

  bool stalled() const { return queued_ > 0 && !(*queues_)[queueOf(Pipe::S)].empty(); }
  void replay(std::string_view& records);
  // Returns the records that are left.
  [[gnu::noinline]] std::string_view replayLoop(std::string_view records);
  bool replayFirstTurns(std::string_view& records);
  bool skipTurns(const SteadyLoop& loop);
  template <class Family>
  [[gnu::always_inline]] inline void replayAs(const RawRecord& raw);
  void replayAccess(const RawRecord& raw);
  void replayAny(const RawRecord& raw);
  // False if it starts a vector function whose end has not arrived.
  bool replayOfFunction(const RawRecord& raw, std::string_view later);
  template <class Family>
  void replayRegisterUse(const RawRecord& raw);
  // Threads go on while the scalar unit waits.
  bool canReplay(u8 tag) const {
    return isRecordOfThreads(tag) ? runningThreads() != nullptr || launch_->lostRecords : !stalled();
  }
  void replayOfThreads(const RawRecord& raw);
  void replayScalarFlag(const RawRecord& raw);
  ThreadReplay& threads();
  [[gnu::noinline]] void noteForThreadCaches(MemoryEvent event);
  [[gnu::always_inline]] inline void advance(const RecordHead& head, bool unmodelled = false);
  void checkAvailability(const InstructionInfo& instruction, bool unmodelled);
  void pump();

  template <class Event>
  [[gnu::always_inline]] void tell(Event&& event) {
    launch_->checkers.tell(event, checkerState_);
  }

  // In program order. False if the record goes to no queue.
  template <class Family>
  bool issue(const Family& /*record*/) {
    return !kOnlyDescribes<Family>;
  }
  bool issue(const Trap& trap);
  bool issue(const SetRegister& set);
  bool issue(const OperandData& data);
  [[gnu::always_inline]] inline bool issue(const SetFlag& set);
  [[gnu::always_inline]] inline bool issue(const WaitFlag& wait);
  static bool issue(const HardwareFlag& flag) { return !flag.isVirtual; }
  bool issue(const BufferLock& lock);
  bool issue(const SoftSync& sync);

  // At the head of its queue. False if it has to wait.
  template <class Family>
  bool tryRun(const Operation& operation, const Family& record);
  bool tryRun(const Operation& operation, const MemoryInstruction& instruction);
  [[gnu::always_inline]] inline bool tryRun(const Operation& operation, const ScalarAccess& access);
  [[gnu::always_inline]] inline bool runScalar(const Operation& operation, const ScalarAccess& access);
  [[gnu::noinline]] bool runAnyScalar(const Operation& operation, ScalarAccess access);
  [[gnu::always_inline]] inline bool tryRun(const Operation& operation, const SetFlag& set);
  [[gnu::always_inline]] inline bool tryRun(const Operation& operation, const WaitFlag& wait);
  bool tryRun(const Operation& operation, const Barrier& barrier);
  bool tryRun(const Operation& operation, const DataBarrier& barrier);
  bool tryRun(const Operation& operation, const HardwareFlag& flag);
  bool tryRun(const Operation& operation, const BufferLock& lock);
  bool tryRun(const Operation& operation, const CrossCoreSignal& signal);
  bool tryRun(const Operation& operation, const CrossCoreWait& wait);
  bool tryRun(const Operation& operation, const SoftSync& sync);
  bool tryRun(const Operation& operation, const MessageMark& mark);
  bool tryRun(const Operation& operation, const VectorFunction& function);
  bool tryRun(const Operation& operation, const RegisterLoad& load) {
    return describeAndRun(operation, load);
  }
  bool tryRun(const Operation& operation, const RegisterStore& store) {
    return describeAndRun(operation, store);
  }
  bool tryRun(const Operation& operation, const ThreadsBegin& begin) {
    return threads().tryRun(operation.actor, begin);
  }

  template <class Family>
  [[gnu::always_inline]] inline void submit(const Family& record);
  template <class Family>
  [[gnu::always_inline]] inline bool tryStart(const Operation& operation, const Family& record);
  void enqueue(const Record& record);
  bool describeAndRun(const Operation& operation, const Record& record);
  bool run(const Operation& operation, const Record& record, const Footprint& footprint);
  [[gnu::always_inline]] inline void deliver(MemoryEvent& event, const Operand* first);
  [[gnu::cold]] void skip(const Actor& actor);
  bool othersIdle() const;

  LaunchState* launch_;
  const LaunchContext* context_;
  InstructionCache* instructions_ = &InstructionCache::shared();
  Units unit_;
  CoreWalk walk_{context_->program};
  CoreClocks clocks_;
  Flags flags_;
  UnitFlags units_;
  KernelCheckers::PerCore checkerState_{};
  std::unique_ptr<ThreadReplay> threads_;  // made on first use

  Operation current_;
  std::string backlog_;  // records that arrived while issue was stalled
  size_t backlogDone_ = 0;
  std::unique_ptr<std::array<std::deque<Queued>, kQueues>> queues_;  // made when something first waits
  u64 queued_ = 0;
  bool returned_ = false;
  bool trialFollows_ = false;  // of a Narrowing

  // Each fruitless search for a loop puts the next one off for longer.
  static constexpr u64 kShortestLoopPause = 32;
  u64 loopPause_ = kShortestLoopPause;
  u64 untilLoopSearch_ = kShortestLoopPause;
  std::unique_ptr<SteadyLoop> loop_;  // in its first turns

  UsedLanes usedLanes_;
  bool awaitsFunctionEnd_ = false;

  Actor lastGmRead_;
};

}  // namespace npusan
