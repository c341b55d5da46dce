// Decodes and describes the instructions that touch memory. A loop repeats most of those that stay on the
// chip byte for byte, and its copies with only their addresses changed, so their footprints are kept.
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
  static constexpr size_t kMaxBodyBytes = 64;
  static const std::array<bool, 256> kTouchesMemory;

  struct Entry {
    u8 tag = 0;
    u8 size = 0;
    u8 addressesAt = 0;      // in the body of a copy
    Address* dst = nullptr;  // in the record of a copy
    Address* src = nullptr;
    std::array<char, kMaxBodyBytes> body;
    std::array<char, kMaxBodyBytes> fixedBits;
    MemoryInstruction instruction;

    [[gnu::always_inline]] inline bool fits(const RawRecord& raw) const;
    void freeAddresses();
    [[gnu::always_inline]] inline void moveTo(std::string_view other);
  };

  [[gnu::noinline]] const MemoryInstruction& decodeAfresh(const RawRecord& raw, Chip chip,
                                                          std::span<const u32> operandData,
                                                          std::unique_ptr<Entry>* slot);

  MemoryInstruction latest_{};
  std::array<std::unique_ptr<Entry>, size_t{1} << kSlotBits> entries_;
};

}  // namespace npusan
