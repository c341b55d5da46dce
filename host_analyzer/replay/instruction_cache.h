// Decodes and describes the instructions that touch memory. A loop repeats most of those that stay
// on the chip byte for byte, so their footprints are kept.
#pragma once

#include <memory>

#include "host_analyzer/footprint/footprint.h"
#include "recorder/dump/any_record.h"

namespace npusan {

struct MemoryInstruction {
  RecordHead head;
  Record record;
  Footprint footprint;
};

class InstructionCache {
 public:
  // Whether records with this tag have a footprint.
  static bool touchesMemory(u8 tag) { return kTouchesMemory[tag]; }

  // What it holds depends on no process or launch, so they all share one.
  static InstructionCache& shared();

  // The result is valid until the next call.
  const MemoryInstruction& decode(const RawRecord& raw, Chip chip, std::span<const u32> operandData);

 private:
  static constexpr u32 kSlotBits = 10;
  static constexpr size_t kMaxAccesses = 16;
  static const std::array<bool, 256> kTouchesMemory;

  struct Entry {
    u8 tag;
    std::string body;
    MemoryInstruction instruction;
  };

  static size_t slotOf(std::string_view body);
  bool worthKeeping() const;

  MemoryInstruction latest_{};
  std::array<std::unique_ptr<Entry>, size_t{1} << kSlotBits> entries_;
};

}  // namespace npusan
