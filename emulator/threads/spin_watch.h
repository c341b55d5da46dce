// How a warp notices that it waits for memory to change: it reads the same places again, and its lanes are
// then in just the state that they were in before.
#pragma once

#include <vector>

#include "emulator/memory/core.h"
#include "emulator/threads/warp.h"

namespace npusan::model {

class SpinWatch {
 public:
  enum class Verdict : u8 { GoesOn, GivesWay, Spins };

  // Before these lanes read memory, and after they have run on. `place` tells their step and its addresses.
  void noteRead(const Warp& warp, LaneSet lanes, u64 place, u64 version);
  Verdict judge(const Warp& warp, LaneSet lanes, Core& core);

  // Once it spins: whether what it reads may have changed.
  bool hasNews(Core& core) const;

 private:
  static constexpr u32 kPlaces = 32;

  u64 contents(Core& core) const;

  u64 version_ = ~u64{0};
  std::array<u64, kPlaces> places_{};
  u32 placesSeen_ = 0;
  u32 rereads_ = 0;
  u64 earlierState_ = 0;
  std::vector<std::pair<Address, u64>> polled_;  // in the rereads that are compared
  u64 contents_ = 0;
  mutable u64 quietAt_ = 0;  // the latest version with those contents
};

}  // namespace npusan::model
