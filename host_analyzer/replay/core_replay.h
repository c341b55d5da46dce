// Replays one core's records. An instruction starts when it is issued unless a wait holds up its
// queue, so events reach the checkers in an order that the hardware could have produced.
#pragma once

#include <deque>

#include "host_analyzer/checkers/state_leaks.h"
#include "host_analyzer/replay/cross_core.h"
#include "host_analyzer/replay/flags.h"
#include "host_analyzer/replay/instruction_cache.h"
#include "host_analyzer/replay/memory_checks.h"

namespace npusan {

// What the cores of a launch share.
struct LaunchState {
  LaunchState(Scene where, Allocations& allocations, InitChecker& initChecker, const AnalysisOptions& chosen)
      : scene(std::move(where)),
        init(initChecker),
        options(chosen),
        memory(scene, allocations, init, options),
        crossCore(scene) {}

  Scene scene;
  InitChecker& init;
  const AnalysisOptions& options;
  MemoryChecks memory;
  CrossCore crossCore;
  Footprint footprint;       // of the instruction in hand, unless the cache has it
  bool lostRecords = false;  // from then on only the checks that need no history are made
  bool trapped = false;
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
  bool waits() const { return queued_ > 0; }
  bool finished() const { return returned() && !waits(); }

  // Reports what the next kernel would inherit.
  void finish() const;

  // For explaining a deadlock.
  const std::deque<Queued>* queue(u32 index) const { return queues_ ? &(*queues_)[index] : nullptr; }
  const Flags& flags() const { return flags_; }
  const Actor& lastGmRead() const { return lastGmRead_; }

 private:
  bool stalled() const { return queued_ > 0 && !(*queues_)[queueOf(Pipe::S)].empty(); }
  void replay(std::string_view& records);
  template <class Family>
  [[gnu::always_inline]] inline void replayAs(const RawRecord& raw);
  void replayAny(const RawRecord& raw);
  [[gnu::always_inline]] inline void advance(const RecordHead& head, bool unmodelled = false);
  void checkAvailability(const InstructionInfo& instruction, bool unmodelled);
  void pump();

  // In program order. False if the record goes to no queue.
  template <class Family>
  bool issue(const Family& /*record*/) {
    return true;
  }
  bool issue(const SetRegister& set);
  bool issue(const StackVariable& variable);
  bool issue(const CallFrame& frame);
  bool issue(const Trap& trap);
  bool issue(const OperandData& data);
  bool issue(const TensorOperand& tensor);
  bool issue(const TensorOrigin& origin);
  bool issue(const QueueEvent& event);
  [[gnu::always_inline]] inline bool issue(const SetFlag& set);
  [[gnu::always_inline]] inline bool issue(const WaitFlag& wait);
  bool issue(const Barrier& barrier);
  bool issue(const HardwareFlag& flag);
  bool issue(const BufferLock& lock);
  bool issue(const SoftSync& sync);

  // At the head of its queue. False if it has to wait.
  template <class Family>
  bool tryRun(const Operation& operation, const Family& record);
  bool tryRun(const Operation& operation, const MemoryInstruction& instruction);
  [[gnu::always_inline]] inline bool tryRun(const Operation& operation, const ScalarAccess& access);
  [[gnu::always_inline]] inline bool tryRun(const Operation& operation, const SetFlag& set);
  [[gnu::always_inline]] inline bool tryRun(const Operation& operation, const WaitFlag& wait);
  bool tryRun(const Operation& operation, const Barrier& barrier);
  bool tryRun(const Operation& operation, const HardwareFlag& flag);
  bool tryRun(const Operation& operation, const BufferLock& lock);
  bool tryRun(const Operation& operation, const CrossCoreSignal& signal);
  bool tryRun(const Operation& operation, const CrossCoreWait& wait);
  bool tryRun(const Operation& operation, const SoftSync& sync);
  bool tryRun(const Operation& operation, const MessageMark& mark);
  bool tryRun(const Operation& operation, const CacheFlush& flush);
  bool tryRun(const Operation& operation, const DataBarrier& barrier);

  template <class Family>
  [[gnu::always_inline]] inline void submit(const Family& record);
  void enqueue(const Record& record);
  void describeAndRun(const Operation& operation, const Record& record);
  [[gnu::always_inline]] inline void run(const Operation& operation, const Record& record,
                                         const Footprint& footprint);
  bool othersIdle() const;

  LaunchState* launch_;
  Scene* scene_;
  InstructionCache* instructions_ = &InstructionCache::shared();
  CoreKind kind_;
  Units unit_;
  CoreClocks clocks_;
  Flags flags_;
  CoreRaceState raceState_;
  StateLeakChecker stateLeaks_;
  TensorTracker tensors_{*scene_};

  Operation current_;
  std::string backlog_;  // records that arrived while issue was stalled
  size_t backlogDone_ = 0;
  std::unique_ptr<std::array<std::deque<Queued>, kQueues>> queues_;  // made when something first waits
  u64 queued_ = 0;
  bool returned_ = false;

  std::vector<StackId> calls_;  // that were not inlined
  Actor lastGmRead_;
};

}  // namespace npusan
