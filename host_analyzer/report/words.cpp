#include "host_analyzer/report/words.h"

#include <utf8.h>

namespace npusan {

std::string printable(std::string_view text) {
  std::string result;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(result));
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

size_t charactersIn(std::string_view line, size_t bytes) {
  const std::string start = printable(line.substr(0, bytes));
  return utf8::unchecked::distance(start.begin(), start.end());
}

std::string headingOf(const FindingSite& site) {
  const std::string place =
      site.core == "host" ? "the host" : site.core + (site.pipe.empty() ? "" : ", pipe " + site.pipe);
  return printable(fmt::format("{} by {} on {}", site.access, site.instruction, place));
}

std::string replaceAll(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace npusan
