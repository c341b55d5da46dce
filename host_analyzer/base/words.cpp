#include "host_analyzer/base/words.h"

#include <utf8.h>

namespace npusan {
namespace {

// Unicode's controls and line separators, and the format characters that are invisible or reorder text.
constexpr std::pair<char32_t, char32_t> kControls[] = {{0x0, 0x1F},      {0x7F, 0x9F},      {0xAD, 0xAD},
                                                       {0x61C, 0x61C},   {0x180E, 0x180E},  {0x200B, 0x200F},
                                                       {0x2028, 0x202E}, {0x2060, 0x206F},  {0xFEFF, 0xFEFF},
                                                       {0xFFF9, 0xFFFB}, {0xE0000, 0xE007F}};

bool isControl(char32_t letter) {
  return std::ranges::any_of(
      kControls, [letter](const auto& range) { return range.first <= letter && letter <= range.second; });
}

}  // namespace

std::string replaceControls(std::string_view text, std::string (*replacement)(char32_t control)) {
  std::string result;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* plainEnd = std::find_if(next, text.end(), [](u8 byte) { return byte < ' ' || byte > '~'; });
    result.append(next, plainEnd);
    next = plainEnd;
    if (next == text.end()) break;
    const char32_t letter = utf8::next(next, text.end());
    result += isControl(letter) ? replacement(letter) : std::string(plainEnd, next);
  }
  return result;
}

std::string visible(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  return replaceControls(valid, [](char32_t control) -> std::string { return control == '\t' ? " " : "?"; });
}

std::string printable(std::string_view text) { return replaceAll(visible(text), kLogCommand, "#?["); }

size_t charactersIn(std::string_view line, size_t bytes) {
  const std::string start = visible(line.substr(0, bytes));
  return utf8::unchecked::distance(start.begin(), start.end());
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != text.npos; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  result.append(text);
  return result;
}

}  // namespace npusan
