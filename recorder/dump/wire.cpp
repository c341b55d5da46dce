#include "recorder/dump/wire.h"

#include <bit>
#include <cstring>

namespace npusan {

FieldReader::Number FieldReader::longVarint(const char* next, const char* end) {
  // A GM address takes seven bytes, which are quicker to decode as one word.
  if (u64 word = 0; end - next >= static_cast<i64>(sizeof word)) {
    std::memcpy(&word, next, sizeof word);
    constexpr u64 kMore = 0x8080808080808080;
    if (const u64 lastBytes = ~word & kMore; lastBytes != 0) {
      word &= lastBytes ^ (lastBytes - 1);
      word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1U;
      word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2U;
      return {(word & 0x0FFFFFFF) | word >> 32U << 28U, next + std::countr_zero(lastBytes) / 8 + 1};
    }
  }
  u64 value = 0;
  for (unsigned shift = 0; next != end && shift < 64; shift += 7) {
    const u64 byte = static_cast<u8>(*next++);
    value |= (byte & 0x7FU) << shift;
    if (byte < 0x80) return {value, next};
  }
  fail("a number is cut short or too long");
}

}  // namespace npusan
