// Draws the instructions of one launch on the pipes of its cores.
#pragma once

#include "host_analyzer/listing/instructions.h"
#include "host_analyzer/timeline/canvas.h"
#include "recorder/records/cross_core.h"

namespace npusan::timeline {

class LaunchDrawing {
 public:
  // Where the launch is on its stream.
  struct Frame {
    LaunchId id;
    SliceId slice;
    StepId step;
    Heading group;  // for the tracks of its cores
  };

  LaunchDrawing(Canvas& canvas, const LaunchBegin& begin, Frame frame);

  void add(const CoreRecords& chunk, Program& program);
  // Gives the launch its length, and the instructions their places in it.
  void finish();

 private:
  // The n-th signal releases the n-th wait. A signal is the steps that together make it.
  struct Channel {
    std::vector<u32> signals;  // indices into signals_
    std::vector<StepId> waits;
  };
  enum class Medium : u8 { Flag, Counter, SyncAll, Slot };
  using ChannelKey = std::tuple<Medium, u32, u32>;

  struct Signal {
    std::vector<StepId> senders;
    StepId complete;
  };

  struct Core {
    Core() { last.fill(kNoStep); }

    std::array<StepId, kQueues> last;
    std::array<std::optional<TrackId>, kQueues> tracks;
    std::map<u8, StepId> releases;  // the latest of each buffer lock
    bool inSoftSync = false;
  };

  struct Rounds {
    size_t senders = 0;  // that are drawn
    std::map<u32, std::deque<StepId>> bySender;
  };

  // An instruction as it is drawn.
  struct Issued {
    u32 core;
    StepId step;
    Args& args;
  };

  void draw(const ListedInstruction& instruction);
  StepId place(u32 core, u32 queue, Ticks length, Label label);
  void drain(const Issued& issued);

  void synchronise(const Issued& /*issued*/, const auto& /*record*/) {}
  void synchronise(const Issued& issued, const SetFlag& set);
  void synchronise(const Issued& issued, const WaitFlag& wait);
  void synchronise(const Issued& issued, const HardwareFlag& flag);
  void synchronise(const Issued& issued, const Barrier& barrier);
  void synchronise(const Issued& issued, const BufferLock& lock);
  void synchronise(const Issued& issued, const CrossCoreSignal& signal);
  void synchronise(const Issued& issued, const CrossCoreWait& wait);
  void synchronise(const Issued& issued, const SoftSync& sync);
  void synchronise(const Issued& issued, const MessageMark& mark);

  Channel& flag(const Issued& issued, Pipe from, Pipe to, u8 id);
  u32 addSignal(std::vector<StepId> senders);
  void send(const Issued& issued, Medium medium, const CrossCoreRoute& route);
  std::vector<u32> drawnAmong(const CoreSet& cores) const;

  Canvas* canvas_;
  Frame frame_;
  InstructionReader reader_;
  bool chosen_;
  bool lostRecords_ = false;
  u64 leftOut_ = 0;

  Precedence steps_;
  std::vector<SliceId> slices_;  // by step; kNoSlice where signals only join
  std::map<u32, Core> cores_;
  std::vector<Signal> signals_;
  std::map<ChannelKey, Channel> channels_;
  std::map<u64, Rounds> rounds_;                 // by route
  std::map<std::pair<u64, u16>, u32> messages_;  // the signals of those not yet received

  struct Release {
    u32 signal;
    StepId wait;
    std::string_view kind;
  };
  std::vector<Release> releases_;
};

}  // namespace npusan::timeline
