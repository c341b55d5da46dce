#include "host_analyzer/report/words.h"

namespace npusan {

std::string printable(std::string_view text) {
  std::string result(text);
  for (size_t i = 0; i < result.size(); ++i) {
    const auto byte = static_cast<u8>(result[i]);
    // U+0080 to U+009F are controls too.
    const bool startsC1 =
        byte == 0xC2 && static_cast<u8>(result[i + 1]) >= 0x80 && static_cast<u8>(result[i + 1]) < 0xA0;
    if (startsC1) result[i + 1] = '?';
    if (startsC1 || byte < 0x20 || byte == 0x7F) result[i] = byte == '\t' ? ' ' : '?';
  }
  return result;
}

}  // namespace npusan
