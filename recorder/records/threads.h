// Records of SIMT code. One record stands for the lanes of a warp that run an instruction together. Those of
// a vector function lie between its ThreadsBegin and its ThreadsEnd, among what the scalar unit issues
// meanwhile. Tags 140 to 159.
#pragma once

#include "recorder/records/scalar.h"

namespace npusan {

constexpr u32 kWarpLanes = 32;
constexpr u32 kMostThreads = 2048;
constexpr u32 kMostWarps = kMostThreads / kWarpLanes;
constexpr u32 kDefaultLaunchBounds = 1024;
// The threads' data cache takes what the kernel leaves of UB, within these limits.
constexpr u32 kLeastThreadCacheBytes = 32U << 10U;
constexpr u32 kMostThreadCacheBytes = 128U << 10U;
constexpr u32 kThreadCacheLineBytes = 128;

// Where UB lies among the generic pointers of pure SIMT code.
constexpr u64 kGenericUb = u64{1} << 56U;
// In an UnsetValue's source, this stands in place of a variable's name.
constexpr const char* kInactiveLane = "(inactive lane)";

struct Dim3 {
  u32 x;
  u32 y;
  u32 z;
  NPUSAN_FIELDS(x, y, z)

  // At most 2^32.
  constexpr u64 count() const {
    constexpr u64 kMost = u64{1} << 32U;
    const u64 area = u64{x} * y < kMost ? u64{x} * y : kMost;
    return area * z < kMost ? area * z : kMost;
  }
  // x runs fastest.
  constexpr Dim3 placeOf(u32 index) const { return {index % x, index / x % y, index / x / y}; }
};

struct ThreadsBegin {
  Dim3 threads;
  u32 launchBounds;
  bool hasFences;  // somewhere in its code
  NPUSAN_RECORD(140, "threads_begin", threads, launchBounds, hasFences)

  // Otherwise no thread runs.
  constexpr bool valid() const {
    return threads.count() > 0 && threads.count() <= launchBounds && threads.count() <= kMostThreads;
  }
};

struct ThreadsEnd {
  bool reserved;
  NPUSAN_RECORD(141, "threads_end", reserved)
};

// The Bytes forms come from memcpy, memset and packed structs. A Fresh load goes around the threads' cache.
// A flag is loaded to decide what the thread does next: by a volatile load, or by a plain one in a loop that
// only waits or before one of compare-and-swap. A flag is stored by any volatile store. An Exchange is an
// atomic whose result is used.
NPUSAN_ENUM(ThreadOp, Load, Store, LoadBytes, StoreBytes, LoadFresh, LoadFlag, Poll, StoreFlag, Atomic,
            Exchange)

constexpr bool isAtomic(ThreadOp op) { return op == ThreadOp::Atomic || op == ThreadOp::Exchange; }
constexpr bool isStore(ThreadOp op) {
  return op == ThreadOp::Store || op == ThreadOp::StoreBytes || op == ThreadOp::StoreFlag;
}

// Each of the lanes, in rising order, accesses `stride` bytes further on than the one before.
struct WarpAccess {
  ThreadOp op;
  u8 warp;
  u32 lanes;
  Address address;
  u64 size;
  i32 stride;
  NPUSAN_RECORD(142, "warp_access", op, warp, lanes, address, size, stride)
};

// The same with an offset from `address` for each lane.
struct WarpScatter {
  ThreadOp op;
  u8 warp;
  u32 lanes;
  Address address;
  u64 size;
  i32 offsets[kWarpLanes];
  NPUSAN_RECORD(143, "warp_scatter", op, warp, lanes, address, size, offsets)
};

// In the store just recorded, two lanes had different values for the same bytes.
struct LaneClash {
  u16 first;  // threads
  u16 second;
  Address address;
  u64 size;
  NPUSAN_RECORD(144, "lane_clash", first, second, address, size)
};

// All the threads of the block have met.
struct ThreadBarrier {
  bool reserved;
  NPUSAN_RECORD(145, "thread_barrier", reserved)
};

struct ThreadFence {
  u8 warp;
  bool wholeDevice;
  NPUSAN_RECORD(146, "thread_fence", warp, wholeDevice)
};

// A thread's dcci.
struct ThreadFlush {
  u64 address;
  bool entireCache;
  NPUSAN_RECORD(147, "thread_flush", address, entireCache)
};

// Spinning: it has gone round a loop that only a change of memory can end. SpinningAheadOfLanes: the same,
// while other lanes of its warp wait for it to leave the loop.
NPUSAN_ENUM(ThreadState, Spinning, SpinningAheadOfLanes, AtBarrier, AtOtherBarrier, Returned)

// No thread of the block can go on, and these are in that state. A barrier that is missed has two such
// records: AtBarrier, and then one for the threads that miss it.
struct ThreadsStuck {
  ThreadState state;
  u16 first;
  u16 count;
  NPUSAN_RECORD(148, "threads_stuck", state, first, count)
};

struct ThreadUnset {
  u16 thread;
  UnsetValue value;
  NPUSAN_RECORD(149, "thread_unset", thread, value)
};

// A trap() or a failed assertion, or with `overflow` a recursion that has used up the model's stack.
struct ThreadTrap {
  u16 thread;
  bool overflow;
  NPUSAN_RECORD(150, "thread_trap", thread, overflow)
};

// A volatile access of the scalar unit, in a program that has threads.
NPUSAN_RECORD_LIKE(ScalarAccess, ScalarFlag, 151, "scalar_flag");

// What threads do, which goes through no queue.
using RecordsOfThreads = TypeList<ThreadsEnd, WarpAccess, WarpScatter, LaneClash, ThreadBarrier, ThreadFence,
                                  ThreadFlush, ThreadsStuck, ThreadUnset, ThreadTrap>;
constexpr bool isRecordOfThreads(u8 tag) { return ThreadsEnd::kTag <= tag && tag <= ThreadTrap::kTag; }

using ThreadRecords = decltype(TypeList<ThreadsBegin, ScalarFlag>{} + RecordsOfThreads{});

}  // namespace npusan
