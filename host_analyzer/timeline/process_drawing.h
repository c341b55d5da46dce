// Draws one process: its threads' calls, its streams' tasks, and the order among them.
#pragma once

#include "host_analyzer/timeline/labels.h"
#include "host_analyzer/timeline/launch_drawing.h"

namespace npusan::timeline {

class ProcessDrawing : public ProcessReader {
 public:
  // `number` counts the processes of all dumps.
  ProcessDrawing(Canvas& canvas, WalkedProcess& process, u32 number);
  ProcessDrawing(const ProcessDrawing&) = delete;
  ProcessDrawing& operator=(const ProcessDrawing&) = delete;

  std::unique_ptr<LaunchReader> open(const WalkedLaunch& launch, const LaunchBegin& begin) override;
  void finish() override;

 private:
  // A thread or a stream.
  struct Actor {
    StepId step = kNoStep;     // its latest
    SliceId slice = kNoSlice;  // from which an arrow would leave now
  };

  struct Thread : Actor {
    SliceId call = kNoSlice;  // that is under way, unless it has queued a task
    u32 device = 0;           // of that call
    bool described = false;   // the call has taken the arguments of a chunk
  };

  struct Stream : Actor {
    u32 number = 0;
    u32 device = 0;
    u64 tasks = 0;
    std::deque<std::pair<SliceId, u32>> queued;  // calls, and their devices
    std::optional<SliceId> starting;             // the call of a task that has no slice yet
    SliceId operation = kNoSlice;                // of the collective that is under way
    TrackId plane = 0;                           // where its tasks go
    u64 connection = 0;                          // and the arrow from its call
  };

  void on(const HostCall& call) override;
  void on(const TaskBegin& begin) override;
  void on(const OrderEdge& edge) override;
  void on(const RecordingWindow& window) override;
  void on(const Allocate& allocate) override { drawOnHost(labels_.of(allocate)); }
  void on(const Free& free) override { drawOnHost(labels_.of(free)); }
  void on(const PoolChange& change) override { drawOnHost(labels_.of(change)); }
  void on(const PeerAccess& access) override { drawOnHost(labels_.of(access)); }
  void on(const SharedMemory& shared) override { drawOnHost(labels_.of(shared)); }
  void on(const RefusedCall& refusal) override { drawOnHost(labels_.of(refusal)); }
  void on(const Communicator& member) override;
  void on(const Mc2Communicator& member) override { drawOnThread(caller_, labels_.of(member)); }
  void on(const HostTransfer& transfer) override;
  void on(const CcuTask& task) override { drawWork(task.stream, labels_.of(task)); }
  void on(const DestinationTouched& touch) override {
    drawOnThread(caller_, {"load or store", "call", program_->stackOf(touch.laterStack)});
  }
  void on(const Stuck& stuck) override;
  void on(const TaskRecord& task) override;
  void on(const Collective& collective) override;

  Stream& streamOf(u32 number);
  TrackId trackOf(const Stream& stream);
  Heading groupOf(const Stream& stream, u64 part, std::string name) const;
  StepId advance(Actor& actor, Ticks length);
  Actor& actorOf(const OrderEdge& edge);

  SliceId drawOnThread(u32 thread, Label label);
  SliceId drawOnHost(Label label);
  bool awaitsArguments(const Thread& thread, StackId stack) const;
  void noteBytes(SliceId slice, std::initializer_list<u64> addresses, u64 size);
  SliceId drawOnStream(Stream& stream, Label label);
  SliceId drawWork(u32 stream, Label label);
  void drawBareTask(Stream& stream);
  SliceId drawEdge(const OrderEdge& edge, std::string_view name, std::string_view object);

  Canvas* canvas_;
  Trace* trace_;
  // Format 1.0 has no calls, and each of its tasks ended before the host went on.
  bool synchronous_;
  Program* program_;
  Labels labels_{*program_};
  u32 number_;
  std::string name_;

  std::map<u32, Thread> threads_;
  u32 caller_ = 1;  // the thread of the latest call
  std::set<u32> movedThreads_;
  StepId allThreads_ = kNoStep;  // follows every thread that has not moved since
  StepId windowOpened_ = kNoStep;
  std::map<u32, Stream> streams_;
  std::map<u64, SliceId> events_;
};

}  // namespace npusan::timeline
