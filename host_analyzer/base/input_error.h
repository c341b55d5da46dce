#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace npusan {

// A mistake in a file that the user wrote or edited.
class InputError : public std::runtime_error {
 public:
  InputError(std::string_view file, size_t line, std::string_view cause)
      : std::runtime_error(fmt::format("{}:{}: {}", file, line, cause)) {}
};

// `text` without its byte order mark. Windows PowerShell's `>` writes UTF-16.
inline std::string_view requireUtf8(std::string_view file, std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.substr(0, 2).find('\0') != text.npos)
    throw InputError(file, 1, "this is UTF-16 or not text; save it as UTF-8");
  constexpr std::string_view kMark = "\uFEFF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

}  // namespace npusan
