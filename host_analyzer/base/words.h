// Phrases that several messages share.
#pragma once

#include <fmt/format.h>

#include <string>

#include "host_analyzer/base/mode.h"
#include "host_analyzer/base/region.h"
#include "host_analyzer/base/stacks.h"
#include "recorder/base/names.h"
#include "recorder/chip/hardware.h"

namespace npusan {

inline std::string counted(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

inline std::string describeRange(Space space, Range range) {
  return fmt::format("{} [{:#x}, {:#x})", nameOf(space), range.begin, range.end);
}

inline std::string_view nounOf(Mode mode) {
  return mode == Mode::Read ? "read" : mode == Mode::Write ? "write" : "atomic";
}
inline std::string_view verbOf(Mode mode) {
  return mode == Mode::Read ? "reads" : mode == Mode::Write ? "writes" : "atomically updates";
}

inline std::string lineOf(const Frame& frame) {
  if (!frame.file.empty()) return fmt::format("{}:{}", frame.file, frame.line);
  return frame.unwound() ? fmt::format("{}+{:#x}", fileNameOf(frame.module), frame.pc)
                         : fmt::format("pc {:#x}", frame.pc);
}

// GitHub's runner obeys this wherever it stands in a line of a job's log.
constexpr std::string_view kLogCommand = "##[";

// Controls are the characters that act and do not show, such as escapes and bidirectional overrides.
// `text` is valid UTF-8.
std::string replaceControls(std::string_view text, std::string (*replacement)(char32_t control));

// Text from a dump as valid UTF-8, with a stand-in for each control.
std::string visible(std::string_view text);

// The same, with nothing left to act on a terminal or a CI log.
std::string printable(std::string_view text);

// How many characters the first `bytes` of a source line hold.
size_t charactersIn(std::string_view line, size_t bytes);

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);

}  // namespace npusan
