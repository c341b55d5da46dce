// Records of synchronisation and cache maintenance. Tags 16 to 31, and 160.
#pragma once

#include "recorder/chip/registers.h"

namespace npusan {

struct SetFlag {
  Pipe from;
  Pipe to;
  u8 id;
  NPUSAN_RECORD(16, "set_flag", from, to, id)
};

struct WaitFlag {
  Pipe from;
  Pipe to;
  u8 id;
  NPUSAN_RECORD(17, "wait_flag", from, to, id)
};

struct Barrier {
  Pipe pipe;
  NPUSAN_RECORD(18, "barrier", pipe)
};

// hset_flag and hwait_flag. The set fires after the next instruction on `from` that touches `buffer`.
struct HardwareFlag {
  bool wait;
  Pipe from;
  Pipe to;
  u8 id;
  Space buffer;
  bool isVirtual;
  NPUSAN_RECORD(19, "hardware_flag", wait, from, to, id, buffer, isVirtual)
};

// Modes 0 to 2 of ffts_cross_core_sync, then the 950's set_intra_block with counters of its own.
NPUSAN_ENUM(CrossCoreMode, AllOfKind, VectorPair, CubeAndVectors, Reserved, IntraBlock)

struct CrossCoreSignal {
  Pipe pipe;
  CrossCoreMode mode;
  u8 id;
  bool byStore = false;  // st_dev to the scheduler's address, which is the scalar unit's way to signal
  NPUSAN_RECORD(20, "cross_core_signal", pipe, mode, id, byStore)
};

struct CrossCoreWait {
  Pipe pipe;  // S stalls issue
  bool intraBlock;
  u8 id;
  NPUSAN_RECORD(21, "cross_core_wait", pipe, intraBlock, id)
};

// The 950's get_buf and rls_buf.
struct BufferLock {
  static constexpr u32 kIds = 32;
  bool release;
  Pipe pipe;
  u8 id;
  bool nonBlocking;
  NPUSAN_RECORD(22, "buffer_lock", release, pipe, id, nonBlocking)
};

// dcci: writes back and invalidates one line of the data cache, or all of it.
struct CacheFlush {
  Address address;
  bool entireCache;
  bool discards = false;  // dci: it writes nothing back
  NPUSAN_RECORD(23, "cache_flush", address, entireCache, discards)
};

// Empties the cache through which a core's ND-DMA copies read GM.
struct NdDmaCacheFlush {
  bool reserved;
  NPUSAN_RECORD(160, "nd_dma_cache_flush", reserved)
};

// dsb. It holds issue until the scalar unit's earlier accesses to some memories have ended.
struct DataBarrier {
  static constexpr u8 kAll = 0;
  static constexpr u8 kUb = 2;
  u8 scope;
  NPUSAN_RECORD(24, "data_barrier", scope)

  // A store to GM gets no further than the data cache, so only these stand in for a flag from S.
  constexpr bool coversUb() const { return scope == kAll || scope == kUb; }
};

NPUSAN_ENUM(SoftSyncKind, SyncAll, IbSet, IbWait)

// Ascend C writes one of these on entering a software synchronisation, and another on leaving it.
struct SoftSync {
  SoftSyncKind kind;
  i32 cores;  // SyncAll: how many take part, 0 for all; otherwise the block that names the slot
  i32 event;
  bool vectorOnly;
  NPUSAN_RECORD(25, "soft_sync", kind, cores, event, vectorOnly)
};

// A library says that it sends or receives a message through GM. They pair in order by address and id.
struct MessageMark {
  bool receive;
  u64 address;
  u16 id;
  Pipe pipe;
  bool repeated;  // one of several polls for the same message
  bool merge;
  NPUSAN_RECORD(26, "message_mark", receive, address, id, pipe, repeated, merge)
};

// The scalar unit reads a register that a vector instruction fills. It does not wait for that instruction.
struct ReadResult {
  Register name;
  NPUSAN_RECORD(27, "read_result", name)
};

using SyncRecords =
    TypeList<SetFlag, WaitFlag, Barrier, HardwareFlag, CrossCoreSignal, CrossCoreWait, BufferLock, CacheFlush,
             DataBarrier, SoftSync, MessageMark, ReadResult, NdDmaCacheFlush>;

// The queue an instruction joins. For most it is fixed; a synchronisation names it in an operand.
template <class Record>
constexpr Pipe pipeOf(const Record& /*record*/, Pipe declared) {
  return declared;
}
constexpr Pipe pipeOf(const SetFlag& set, Pipe /*declared*/) { return set.from; }
constexpr Pipe pipeOf(const WaitFlag& wait, Pipe /*declared*/) { return wait.to; }
constexpr Pipe pipeOf(const Barrier& barrier, Pipe /*declared*/) { return barrier.pipe; }
constexpr Pipe pipeOf(const HardwareFlag& flag, Pipe /*declared*/) { return flag.wait ? flag.to : flag.from; }
constexpr Pipe pipeOf(const CrossCoreSignal& signal, Pipe /*declared*/) { return signal.pipe; }
constexpr Pipe pipeOf(const CrossCoreWait& wait, Pipe /*declared*/) { return wait.pipe; }
constexpr Pipe pipeOf(const BufferLock& lock, Pipe /*declared*/) { return lock.pipe; }

// The seven pipes that hold instructions, numbered densely. Any other value counts as S.
constexpr u32 kQueues = 7;
constexpr u32 queueOf(Pipe pipe) {
  if (pipe == Pipe::FIX) return kQueues - 1;
  return pipe < Pipe::ALL ? indexOf(pipe) : 0;
}
constexpr Pipe pipeOfQueue(u32 queue) { return queue == kQueues - 1 ? Pipe::FIX : static_cast<Pipe>(queue); }

// Each 512 bytes of L0C has a full/empty bit. With the unit flag on, mad waits for empty and the
// fixpipe for full; Flip changes the bit afterwards.
NPUSAN_ENUM(UnitFlag, Off, Reserved, Keep, Flip)

}  // namespace npusan
