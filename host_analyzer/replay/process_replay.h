// Replays one process: its host calls and tasks, and the launches among them.
#pragma once

#include "host_analyzer/checkers/tasks/builtin_operators.h"
#include "host_analyzer/checkers/tasks/lifetimes.h"
#include "host_analyzer/checkers/tasks/shared_chip.h"
#include "host_analyzer/checkers/tasks/signal_bits.h"
#include "host_analyzer/replay/launch_replay.h"
#include "host_analyzer/replay/test_tracker.h"
#include "host_analyzer/trace/open_launches.h"

namespace npusan {

class ProcessReplay {
 public:
  ProcessReplay(const ProcessBegin& begin, Job& job, const AnalysisOptions& options);

  // False if it follows something in another process that has not been replayed yet.
  bool ready(const Message& message) const;

  // Comes before each `on`.
  void noteTestOf(const Message& message) { job_->verdict.currentTest = tests_.follow(message); }
  void on(const ModuleSites& module);
  void on(const InternedName& name) { program_.add(name); }
  void on(const LaunchBegin& begin, LaunchId id);
  void on(const CoreRecords& chunk);
  void on(const LaunchEnd& end);
  void on(const DeviceFailure& failure);
  void on(const ProcessEnd& end);
  template <class Payload>
  void on(const Payload& payload) {
    apply(payload);
  }

  // From here on it is being stopped from outside, so what it leaves undone is no fault of its own.
  void interrupt() { stopping_ = !ended_; }
  enum class RunEnding : u8 {
    Exited,
    Died,  // of a fault of its own, or stalled, so the records hold all that it would ever have done
    Cut
  };
  // When no more will come. Returns where the records stop, if that is not where the process ended.
  std::optional<std::string> finish(RunEnding ending);

  // Whether it has to do with other processes.
  bool linked() const { return linked_; }
  LaunchReplay* findLaunch(LaunchNumber launch) {
    return launches_.all().contains(launch) ? launches_.at(launch).replay.get() : nullptr;
  }

 private:
  struct Launch {
    std::shared_ptr<TaskRun> task;
    std::unique_ptr<LaunchReplay> replay;  // null if it is not checked
    bool piecemeal = false;
  };

  void apply(const Allocate& allocate) { lifetimes_.allocate(allocate, stackOf(allocate)); }
  void apply(const Free& free) { lifetimes_.free(free, stackOf(free)); }
  void apply(const TensorEnd& end) { lifetimes_.endTensor(end, stackOf(end)); }
  void apply(const BuiltinOperator& builtin) { builtins_.check(builtin, stackOf(builtin)); }
  void apply(const PoolChange& change) { lifetimes_.divide(change, stackOf(change)); }
  void apply(const SharedMemory& shared);
  void apply(const HostTransfer& transfer) { transfers_.check(transfer, stackOf(transfer)); }
  void apply(const UnrecordedWrite& write) { transfers_.define(rangeAt(write.address, write.size)); }
  void apply(const SourceChanged& change);
  void apply(const DestinationTouched& touch) {
    transfers_.report(touch, stackOf(touch), program_.stackOf(touch.laterStack));
  }
  void apply(const HostCall& call);
  void apply(const TaskBegin& begin) { order_.apply(begin); }
  void apply(const OrderEdge& edge);
  void apply(const SignalUse& use) { signals_.check(use, stackOf(use)); }
  void apply(const RefusedCall& refusal);
  void apply(const RecordingWindow& window);
  void apply(const PeerAccess& change) { races_.setPeerAccess(change); }
  void apply(const Communicator& communicator);
  void apply(const Collective& collective);
  void apply(const TaskRecord& task);
  void apply(const Stuck& stuck);
  // The rest are only shown or compared.
  void apply(const auto& /*payload*/) {}

  StackId stackOf(const auto& payload) { return program_.stackOf(payload.stack); }
  void recoverFromUnseenWrites();
  bool onlyLookedAround() const;

  Job* job_;
  const AnalysisOptions* options_;
  bool recordsInstructions_;
  bool checksInit_;
  Program program_;
  HostView memory_;
  TaskOrder order_{*job_};
  UndefinedData undefined_;
  TaskRaces races_{*job_, order_};
  SignalBits signals_{job_->verdict, order_, races_};
  Transfers transfers_{*job_, memory_, undefined_, order_, races_};
  BuiltinOperators builtins_{*job_, memory_.gm, undefined_, order_, races_};
  Lifetimes lifetimes_{*job_, memory_, order_, races_, *options_};
  SharedChip chip_;
  OpenLaunches<Launch> launches_;
  TestTracker tests_{job_->verdict.tests};
  bool callsAcl_ = false;
  bool queuesWork_ = false;
  bool linked_ = false;
  bool finalised_ = false;
  bool stopping_ = false;
  bool ended_ = false;
};

}  // namespace npusan
