// How a record becomes bytes. Freestanding C++17.
//
//   | tag: 1 byte | length: 1 byte | head and fields: `length` bytes |
//
// Every integer, bool and enum is a LEB128 varint, zigzagged if signed. A struct or array is its
// members in order. Fields missing from the end read as 0, so a record can grow.
#pragma once

#include "recorder/chip/hardware.h"

namespace npusan {

// What every record starts with.
struct RecordHead {
  u64 pc;      // a site id from the compiler pass, or a machine address from a probe
  u16 opcode;  // an index into the dump's list of instructions
  NPUSAN_FIELDS(pc, opcode)
};

constexpr u32 kRecordPrefixBytes = 2;
constexpr u32 kMaxRecordBytes = kRecordPrefixBytes + 255;
constexpr u32 kMaxVarintBytes = 10;

[[gnu::always_inline]] inline u8* putVarint(u8* out, u64 value) {
  for (; __builtin_expect(value >= 0x80, 0); value >>= 7U) *out++ = static_cast<u8>(value | 0x80U);
  *out = static_cast<u8>(value);
  return out + 1;
}

// A varint of 1 to 56 bits without a loop: the groups of 7 move apart in three steps. Stores 8 bytes.
[[gnu::always_inline]] inline u8* putSpreadVarint(u8* out, u64 value) {
  u64 word = (value & 0x0FFF'FFFFU) | (value >> 28U << 32U);
  word = (word & 0x0000'3FFF'0000'3FFFU) | (word & 0x0FFF'C000'0FFF'C000U) << 2U;
  word += word & 0x3F80'3F80'3F80'3F80U;
  const u32 topBit = 63 - __builtin_clzll(word);
  word |= 0x8080'8080'8080'8080U & ((u64{1} << topBit) - 1);
  __builtin_memcpy(out, &word, sizeof word);
  return out + topBit / 8 + 1;
}

// The same bytes as putVarint, sooner. It may overwrite `bytesAtMost`, however short the number is.
[[gnu::always_inline]] inline u8* putWord(u8* out, u64 word, u64 bytesAtMost) {
  if (bytesAtMost == 1 || __builtin_expect(word < 0x80, 1)) {
    *out = static_cast<u8>(word);
    return out + 1;
  }
  if (word < 0x4000) {
    out[0] = static_cast<u8>(word | 0x80U);
    out[1] = static_cast<u8>(word >> 7U);
    return out + 2;
  }
  return bytesAtMost >= sizeof word && word >> 56U == 0 ? putSpreadVarint(out, word) : putVarint(out, word);
}

// Calls `visit(word, bytesAtMost)` with each number that `field` is stored as.
template <class Field, class Visitor>
[[gnu::always_inline]] constexpr void forEachWord(const Field& field, Visitor&& visit) {
  if constexpr (__is_array(Field)) {
    for (const auto& element : field) forEachWord(element, visit);
  } else if constexpr (__is_class(Field)) {
    [[clang::always_inline]] field.withFields(
        [&](const auto&... members) __attribute__((always_inline)) { (forEachWord(members, visit), ...); });
  } else if constexpr (__is_enum(Field) || __is_same(Field, bool)) {
    visit(static_cast<u64>(field), 1);
  } else if constexpr (__is_signed(Field)) {
    const auto doubled = static_cast<u64>(field) << 1U;
    visit(field < 0 ? ~doubled : doubled, ceilDiv(8 * sizeof(Field), 7));
  } else {
    visit(static_cast<u64>(field), ceilDiv(8 * sizeof(Field), 7));
  }
}

template <class Record>
constexpr u32 maxEncodedSize() {
  u64 total = kRecordPrefixBytes;
  const auto add = [&total](u64 /*word*/, u64 bytes) { total += bytes; };
  forEachWord(RecordHead{}, add);
  forEachWord(Record{}, add);
  return static_cast<u32>(total);
}

// Writes at most maxEncodedSize<Record>() bytes and returns how many.
template <class Record>
[[gnu::always_inline]] inline u64 encodeRecord(u8* out, const RecordHead& head, const Record& record) {
  static_assert(maxEncodedSize<Record>() <= kMaxRecordBytes, "the length would not fit its byte");
  u8* end = putVarint(putVarint(out + kRecordPrefixBytes, head.pc), head.opcode);
  forEachWord(record, [&end](u64 word, u64 bytes)
                          __attribute__((always_inline)) { end = putWord(end, word, bytes); });
  const auto size = static_cast<u64>(end - out);
  out[0] = Record::kTag;
  out[1] = static_cast<u8>(size - kRecordPrefixBytes);
  return size;
}

}  // namespace npusan
