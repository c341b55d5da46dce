// How a warp notices that it waits for memory to change: it reads the same places again, and its lanes are
// then in just the state that they were in before.
#pragma once

#include <vector>

#include "emulator/threads/warp.h"

namespace npusan::model {

class SpinWatch {
 public:
  enum class Verdict : u8 { GoesOn, GivesWay, Spins };

  // After these lanes have accessed memory. `version` differs whenever any memory has changed.
  Verdict note(const Warp& warp, LaneSet lanes, u64 place, u64 version);

 private:
  static constexpr u32 kPlaces = 32;

  u64 version_ = ~u64{0};
  std::array<u64, kPlaces> places_{};
  u32 placesSeen_ = 0;
  u32 rereads_ = 0;
  u64 earlierState_ = 0;
};

}  // namespace npusan::model
