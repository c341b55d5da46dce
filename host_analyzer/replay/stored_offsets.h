// Where the offsets of a record's addresses lie among its bytes, so that records can be compared without
// them.
#pragma once

#include <cstring>

#include "host_analyzer/base/region.h"
#include "recorder/dump/any_record.h"

namespace npusan {

// These begin with a destination and a source. They read the one and write the other, in a shape that depends
// on neither offset.
using PlainCopies = TypeList<BurstCopy, BurstCopyV2, MovAlign, MovAlignV2, Nd2Nz, Nd2NzV2, Dn2NzV2>;

constexpr std::array<bool, 256> kIsPlainCopy = []<class... Families>(TypeList<Families...> /*unused*/) {
  std::array<bool, 256> byTag{};
  ((byTag[Families::kTag] = true), ...);
  return byTag;
}(PlainCopies{});

// The places of addresses among the numbers of a body, which begins with two for its head.
constexpr u32 kDestinationNumber = 2;
constexpr u32 kSourceNumber = 4;
constexpr u32 kScalarAddressNumber = 3;

// The bit of each byte that says whether its number goes on.
constexpr char kMoreBit = static_cast<char>(0x80);

// The bytes of the offset of the address that begins with this number. Its space is the byte before. Empty if
// it is missing, or so large that a footprint might be cut off.
inline Range storedOffsetOf(std::string_view body, u32 address) {
  i64 begin = 0;
  for (i64 at = 0, number = 0; at < std::ssize(body) && at - begin < i64{sizeof(u64)}; ++at) {
    if ((body[at] & kMoreBit) != 0) continue;
    if (number == address && at > begin) break;
    if (number++ == address + 1) return {begin, at + 1};
    begin = at + 1;
  }
  return {};
}

inline u64 wordAt(const char* bytes) {
  u64 word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace npusan
