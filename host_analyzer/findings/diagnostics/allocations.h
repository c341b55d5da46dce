// Faults in the life of an allocation, or of a block that the program carves out of one.
#pragma once

#include "host_analyzer/base/memory_object.h"
#include "host_analyzer/base/mode.h"
#include "host_analyzer/findings/verdict.h"
#include "recorder/dump/messages.h"

namespace npusan::fault {

struct InvalidFree {
  static constexpr Kind kKind = Kind::InvalidFree;
  Free free;
  StackId stack;
  const MemoryObject* holder;  // of the address, if any
};
Finding describe(const InvalidFree& fault);

struct Leak {
  static constexpr Kind kKind = Kind::Leak;
  Range bytes;
  StackId allocatedAt;
  bool inPool;
};
Finding describe(const Leak& fault);

struct UnusedMemory {
  static constexpr Kind kKind = Kind::UnusedMemory;
  const MemoryObject& allocation;
  i64 unusedBytes;
  Range firstStretch;
};
Finding describe(const UnusedMemory& fault);

// An access that a pool does not allow. It belongs to the block that it starts in.
struct PoolTrespass {
  enum class Cause : u8 { InNoBlock, Freed, Overrun, Forbidden };

  Cause cause;
  FindingSite site;
  Mode mode;
  Range bytes;
  const MemoryObject& allocation;
  const PoolBlock* block;
};
Finding describe(const PoolTrespass& fault);
FindingKey keyOfTrespass(StackId stack, PoolTrespass::Cause cause, const PoolBlock* block);

struct BlockOutsideAllocation {
  PoolOp op;
  StackId stack;
  Range bytes;
  const MemoryObject* nearest;
};
Finding describe(const BlockOutsideAllocation& fault);

struct InvalidPoolFree {
  static constexpr Kind kKind = Kind::InvalidFree;
  PoolOp op;
  StackId stack;
  u64 address;
  const PoolBlock* holder;  // of the address, if any
};
Finding describe(const InvalidPoolFree& fault);

}  // namespace npusan::fault
