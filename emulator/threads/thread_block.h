// The threads of one SIMT vector function. The lanes of a warp go in lockstep: all of them finish one step
// before any takes the next. A warp runs until it ends, reaches a barrier, waits for memory to change, or has
// handed something over: programs that do that count on the others keeping up.
#pragma once

#include <optional>

#include "emulator/memory/core.h"
#include "emulator/schedule/schedule.h"
#include "emulator/threads/spin_watch.h"

namespace npusan::model {

struct ThreadWork {
  ThreadsBegin begin;
  u64 site;
  Dim3 blocks;
  u32 block;
  std::function<void()> body;
  ThreadRecordSink sink;
  Schedule* schedule;
};

class ThreadBlock {
 public:
  ThreadBlock(Core& core, ThreadWork work);
  ThreadBlock(const ThreadBlock&) = delete;
  ThreadBlock& operator=(const ThreadBlock&) = delete;

  // Spinning: only a change of memory lets it go on. Stuck: nothing does.
  enum class State : u8 { Ready, Spinning, Stuck, Trapped, Finished };
  State state() const {
    return state_ == State::Spinning && spunAt_ != core_->version() ? State::Ready : state_;
  }
  // It may stop while it is still Ready, to let others run.
  void run();
  // Its last turn was cut short between barriers, so other cores should go first.
  bool mayPoll() const { return mayPoll_; }

  // From the threads.

  // The block whose thread is executing, or null.
  static ThreadBlock* running() { return running_; }

  // The caller fills this in, and then calls `wait`. That returns when it is the lane's turn.
  LaneStep& step() { return lane().step; }
  [[gnu::always_inline]] void wait(u32 position) {
    Lane& self = lane();
    warp_->order[lane_] = u64{kMostCalls - self.calls} << 32U | position;
    switchStacks(self.point, scheduler_);
  }
  Lane& lane() { return warp_->lanes[lane_]; }
  // Where an address that the thread has used lies.
  Address locate(Space space, u64 pointer) const;
  bool hasStackForCall() const;
  ThreadIndices indices() const;
  u16 thread() const { return number_ * kWarpLanes + lane_; }
  void record(u64 site, const ThreadRecord& record) const {
    if (work_.sink != nullptr) work_.sink(site, record);
  }

 private:
  static constexpr u32 kMostCalls = ~0U - 1;

  struct WarpState {
    std::unique_ptr<Warp> warp;  // from its start to its end
    LaneSet alive = 0;
    LaneSet atBarrier = 0;
    bool fenced = false;  // and has not written since
    SpinWatch watch;
    struct Spin {
      u64 site;
      LaneSet lanes;
    };
    std::optional<Spin> spin;
  };

  [[noreturn]] static void enter(StackPoint* from, const StackPoint* to);
  bool canRun(const WarpState& state) const;
  void runWarp(u32 number);
  void resume(u32 lane);
  bool takeStep(WarpState& state, LaneSet lanes);
  bool access(WarpState& state, LaneSet lanes);
  void loadLanes(LaneSet lanes);
  void storeLanes(LaneSet lanes);
  u8* bytesFor(const LaneStep& step, bool writes);
  void settle();
  bool explainSpin();
  bool explainMissedBarrier();

  [[gnu::tls_model("initial-exec")]] static thread_local constinit ThreadBlock* running_;

  Core* core_;
  ThreadWork work_;
  std::vector<WarpState> warps_;
  State state_ = State::Ready;
  u64 spunAt_ = 0;
  bool mayPoll_ = false;
  bool explained_ = false;  // the last record says why it spins
  StackPoint scheduler_{};
  // Of the thread that runs.
  Warp* warp_ = nullptr;
  u32 number_ = 0;
  u32 lane_ = 0;
  std::vector<u8> wild_;  // stands for bytes outside any buffer
  std::optional<LaneClash> clash_;
};

}  // namespace npusan::model
