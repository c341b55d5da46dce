#include "host_analyzer/report/line_hashes.h"

#include <utf8.h>

#include "host_analyzer/base/words.h"

namespace npusan {

// A polynomial in the 100 UTF-16 units from the line's start, without blanks. Equal values are numbered.
std::vector<std::string> lineHashesOf(std::string_view source) {
  constexpr size_t kUnits = 100;
  constexpr u64 kBase = 37;
  constexpr char16_t kEndOfFile = 0xFFFF;
  std::string text = replaceAll(replaceAll(source, "\r\n", "\n"), "\r", "\n");
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\t'; });
  const std::u16string units = utf8::utf8to16(utf8::replace_invalid(text)) + kEndOfFile;
  std::vector<std::string> hashes;
  std::map<u64, u32> seen;
  for (size_t start = 0; start < units.size(); ++start) {
    if (start > 0 && units[start - 1] != '\n') continue;
    u64 hash = 0;
    for (size_t i = start; i < start + kUnits; ++i) hash = hash * kBase + (i < units.size() ? units[i] : 0);
    hashes.push_back(fmt::format("{:x}:{}", hash, ++seen[hash]));
  }
  return hashes;
}

}  // namespace npusan
