#include "host_analyzer/base/words.h"

#include <utf8.h>

namespace npusan {

std::string replaceControls(std::string_view text, std::string (*replacement)(u8 control)) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const u8 byte = text[i];
    const u8 next = i + 1 < text.size() ? text[i + 1] : 0;
    if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {
      result += replacement(next);
      ++i;
    } else if (byte < 0x20 || byte == 0x7F) {
      result += replacement(byte);
    } else {
      result += text[i];
    }
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  return replaceControls(valid, [](u8 control) -> std::string { return control == '\t' ? " " : "?"; });
}

size_t charactersIn(std::string_view line, size_t bytes) {
  const std::string start = printable(line.substr(0, bytes));
  return utf8::unchecked::distance(start.begin(), start.end());
}

std::string replaceAll(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace npusan
