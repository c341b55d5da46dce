// The threads of a warp, and what each is about to do.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <variant>

#include "emulator/threads/lane_stack.h"
#include "plugin/abi/threads.h"

namespace npusan::model {

using LaneSet = u32;

template <class Visitor>
[[gnu::always_inline]] inline void forEachLane(LaneSet lanes, Visitor visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<u32>(std::countr_zero(lanes)));
}

enum class StepKind : u8 { Access, WarpCall, Barrier, Fence, Flush, Trap, Overflow, Join };

struct LaneStep {
  StepKind kind;
  u8 op;        // a ThreadOp or a WarpOperation; whether a fence or a flush is of everything
  Space space;  // Stack for the program's own memory
  u64 site;
  u64 address;
  u64 size;
  LaneValue value;  // what a warp call is given, and then what it gives
  u32 operand;
  u32 width;
};

struct Lane {
  StackPoint point;
  LaneStep step;
  u8* bytes;  // of its access
  u32 calls;  // that it is inside
  std::vector<u8> copied;
};

struct Warp {
  WarpStacks stacks;
  // Lanes inside a call come before those outside it.
  std::array<u64, kWarpLanes> order;
  std::array<Lane, kWarpLanes> lanes;
};

template <class... Records>
std::variant<ThreadsBegin, Records...> threadVariantOf(TypeList<Records...>);
using ThreadRecord = decltype(threadVariantOf(RecordsOfThreads{}));
// Null if the kernel is not recorded.
using ThreadRecordSink = void (*)(u64 site, const ThreadRecord& record);

// Replaces the value of each of these lanes with the result of the call that they are at.
void runWarpCall(Warp& warp, LaneSet lanes);
// In as few records as hold them.
void recordAccesses(const Warp& warp, u8 number, LaneSet lanes, ThreadRecordSink sink);

}  // namespace npusan::model
