#include "host_analyzer/output/contents.h"

#include <fnmatch.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>

#include "host_analyzer/base/files.h"
#include "recorder/dump/chunk.h"

namespace npusan {
namespace {

constexpr size_t kHeadBytes = 4096;
constexpr std::string_view kSuppressionsTitle = "# npusan suppressions";

bool mentions(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

bool hasExtension(const std::string& path, std::initializer_list<const char*> extensions) {
  const std::string own = std::filesystem::path(path).extension();
  return std::ranges::any_of(extensions,
                             [&own](const char* other) { return strcasecmp(own.c_str(), other) == 0; });
}

bool isSource(const std::string& path, const std::string& head) {
  const std::filesystem::path name = std::filesystem::path(path).filename();
  if (name == "CMakeLists.txt" || name == "Makefile" ||
      hasExtension(path, {".asc", ".cce", ".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".hxx",
                          ".inc", ".inl", ".ipp", ".def", ".py", ".sh", ".cmake"}))
    return true;
  // A report may hold code, and start with the name of any file.
  if (head.starts_with('<') || isOwnReport(path)) return false;
  return std::ranges::any_of(
      std::initializer_list<const char*>{"#include", "#define", "#pragma", "#if", "// ", "/*", "__global__",
                                         "__aicore__", "extern \"C\"", "template <", "template<",
                                         "namespace ", "constexpr "},
      [lines = "\n" + head](const char* start) { return mentions(lines, std::string("\n") + start); });
}

bool isJsonReport(std::string_view head) {
  return head.starts_with('{') && !mentions(head, "\"traceEvents\"") &&
         (mentions(head, "\"findings\":") ||
          (mentions(head, "\"schema\":") && mentions(head, "\"complete\":")));
}

std::string headOf(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  const std::string head = readHead(path, kHeadBytes);
  return head.substr(head.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

bool fitsPattern(const std::string& text, const char* pattern) {
  return fnmatch(pattern, text.c_str(), 0) == 0;
}

// Text and annotations start with a finding or a message, and end with the summary.
bool isTextReport(const std::string& path, const std::string& head) {
  const std::string first = head.substr(0, head.find('\n'));
  if (!first.starts_with("npusan: ") && !fitsPattern(first, "*: *: * \\[*]") &&
      !fitsPattern(first, "::*title=npusan*"))
    return false;
  const Stream file(std::fopen(path.c_str(), "re"));
  if (!file) return false;
  std::fseek(file.get(), -static_cast<long>(head.size()), SEEK_END);
  std::string tail(head.size(), '\0');
  tail.resize(std::fread(tail.data(), 1, tail.size() - 1, file.get()));
  return fitsPattern(tail.substr(tail.rfind('\n') + 1), "npusan: [0-9]* error*, [0-9]* warning* in *");
}

}  // namespace

std::optional<std::string_view> foreignContent(const std::string& path, std::string_view kind) {
  const std::string head = headOf(path);
  const auto unless = [](bool fits, std::string_view what) {
    return fits ? std::nullopt : std::optional(what);
  };
  if (head.empty()) return std::nullopt;
  if (head.starts_with(kDumpMagic)) return unless(kind == kDumpKind, "a dump");
  if (head.starts_with("\177ELF") || head.starts_with("#!")) return "a program";
  if (isSource(path, head)) return "a source file";
  if (isJsonReport(head)) return unless(kind == "json", "a JSON report");
  if (head.starts_with(kSuppressionsTitle)) return unless(kind == "suppressions", "a suppressions file");
  if (kind == kDumpKind) return unless(hasExtension(path, {".npurec"}), "not a dump");
  return unless(head.find('\0') == head.npos, "not text");
}

bool isOwnReport(const std::string& path) {
  const std::string head = headOf(path);
  constexpr const char* kStarts[] = {
      "## npusan\n\n[0-9]* error*, [0-9]* warning* in *", "# npusan suppressions: KIND *",
      "{*sarif-2.1.0.json*\"name\": \"npusan\"*\"semanticVersion\"*", "<?xml *<testsuites name=\"npusan\" *",
      "<!DOCTYPE html>*<title>npusan report</title>*"};
  return isJsonReport(head) || head.starts_with(kLcovTitle) || head.starts_with("npusan patch: ") ||
         isTextReport(path, head) ||
         std::ranges::any_of(kStarts, [&head](const char* start) { return fitsPattern(head, start); });
}

bool servesAsInput(std::string_view kind) {
  return kind == "json" || kind == "suppressions" || kind == kDumpKind;
}

}  // namespace npusan
