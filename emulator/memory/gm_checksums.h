// The CRC-32 of the GM bytes that one operation reads and writes, whatever the order of its accesses.
#pragma once

#include <array>
#include <map>
#include <memory>

#include "emulator/memory/global_memory.h"
#include "recorder/dump/task_messages.h"

namespace npusan::model {

// Inputs are the bytes read, as they were when the operation began, even if it wrote them first:
// which of a read and a write comes first is just what a race leaves open. Outputs are the bytes
// written, as they are at its end.
class GmChecksums {
 public:
  explicit GmChecksums(const GlobalMemory& gm) : gm_(&gm) {}

  // The bytes lie in one allocation. A write is noted before it takes effect.
  void noteRead(u64 address, u64 size);
  void noteWrite(u64 address, u64 size);

  Checksums finish(u32 stream) const;

 private:
  static constexpr u64 kPageBytes = 4096;
  using ByteMarks = std::array<u64, kPageBytes / 64>;

  struct Page {
    ByteMarks read{};
    ByteMarks written{};
    std::vector<u8> original;  // kept at the first write
  };

  // Calls `visit(page, its bytes in GM, from, to)` with each page's part of the range.
  template <class Visitor>
  void forEachPage(u64 address, u64 size, Visitor visit);

  const GlobalMemory* gm_;
  std::map<u64, std::map<u64, Page>> pages_;  // by allocation, then by offset in it
};

}  // namespace npusan::model
