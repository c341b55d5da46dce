// Draws the instructions of one launch on the pipes of its cores.
#pragma once

#include "host_analyzer/order/wait_edges.h"
#include "host_analyzer/timeline/canvas.h"
#include "host_analyzer/trace/readers.h"

namespace npusan::timeline {

class LaunchDrawing : public LaunchReader {
 public:
  // Where the launch is on its stream.
  struct Frame {
    SliceId slice;
    StepId step;
    Heading group;  // for the tracks of its cores
  };

  LaunchDrawing(Canvas& canvas, const WalkedLaunch& launch, std::string_view kernel, Frame frame);
  LaunchDrawing(const LaunchDrawing&) = delete;
  LaunchDrawing& operator=(const LaunchDrawing&) = delete;

  bool wants(const CoreRecords& chunk) override;
  void on(const WalkedInstruction& instruction) override;
  // Gives the launch its length, and the instructions their places in it.
  void finish(const LaunchEnd* end) override;

 private:
  struct Held {
    Actor locker;
    StepId step;
    u64 placed;  // on its pipe, up to the lock
  };
  struct Section {
    SliceId slice;
    StepId lock;
    StepId unlock;
  };
  struct Core {
    Core() { last.fill(kNoStep); }

    std::array<StepId, kQueues> last;
    std::array<std::optional<TrackId>, kQueues> tracks;
    std::array<u64, kQueues> placed{};
    std::map<u8, Held> held;  // by mutex
  };

  bool shows(u32 core) const { return canvas_->selection.takesBlock(launch_->shape.blockOf(core)); }
  StepId place(u32 core, u32 queue, Ticks length, Label label);
  TrackId trackOf(u32 core, u32 row, std::string_view name) const;
  void noteLock(const Actor& actor, const BufferLock& lock, StepId step);
  void drain(u32 core, StepId step);
  void orderWaits();
  void addArrows();

  Canvas* canvas_;
  const WalkedLaunch* launch_;
  Frame frame_;
  bool chosen_;
  u64 leftOut_ = 0;

  Precedence steps_;
  std::vector<SliceId> slices_;  // by step
  std::map<u32, Core> cores_;
  WaitEdges waits_;  // its marks are steps
  std::vector<WaitEdges::Edge> edges_;
  std::vector<Section> sections_;
};

}  // namespace npusan::timeline
