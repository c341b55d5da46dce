// Faults of one instruction or host copy: its operands and its bounds.
#pragma once

#include "host_analyzer/base/memory_object.h"
#include "host_analyzer/base/mode.h"
#include "host_analyzer/findings/verdict.h"

namespace npusan::fault {

// An access that is not wholly inside a live buffer.
struct StrayAccess {
  FindingSite site;
  Mode mode;
  Space space;
  Range bytes;
  const MemoryObject* nearest;  // null if it is near no allocation, or the core has no such buffer
};
Finding describe(const StrayAccess& fault);
FindingKey keyOfStray(StackId stack, const MemoryObject* nearest);

struct PaddingRead {
  static constexpr Kind kKind = Kind::OutOfBounds;
  FindingSite site;
  const MemoryObject& allocation;
};
Finding describe(const PaddingRead& fault);

struct OtherDevicesMemory {
  static constexpr Kind kKind = Kind::OutOfBounds;
  FindingSite site;
  Mode mode;
  const MemoryObject& allocation;
  u32 device;
  u32 owner;
};
Finding describe(const OtherDevicesMemory& fault);

struct StackOverflow {
  static constexpr Kind kKind = Kind::OutOfBounds;
  FindingSite site;
  u64 needed;
  u64 available;
};
Finding describe(const StackOverflow& fault);

struct Misaligned {
  static constexpr Kind kKind = Kind::Misaligned;
  FindingSite site;
  Mode mode;
  Address start;
  u64 alignment;
};
Finding describe(const Misaligned& fault);

struct BadOperand {
  static constexpr Kind kKind = Kind::InvalidOperand;
  FindingSite site;
  std::string_view rule;  // completes "<instruction> needs ..."
};
Finding describe(const BadOperand& fault);

struct ScalarBarrier {
  static constexpr Kind kKind = Kind::InvalidOperand;
  FindingSite site;
};
Finding describe(const ScalarBarrier& fault);

struct MissingInstruction {
  static constexpr Kind kKind = Kind::InvalidOperand;
  FindingSite site;
  std::string_view soc;
  std::optional<CoreKind> core;  // if the chip's other kind of core has it
};
Finding describe(const MissingInstruction& fault);

}  // namespace npusan::fault
