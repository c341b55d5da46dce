#include "host_analyzer/output/contents.h"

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
  // The HTML report holds code of its own. The other formats indent what they quote.
  if (head.starts_with('<')) return false;
  return std::ranges::any_of(
      std::initializer_list<const char*>{"#include", "#define", "#pragma", "#if", "// ", "/*", "__global__",
                                         "__aicore__", "extern \"C\"", "template", "namespace ",
                                         "constexpr "},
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
  if (isJsonReport(head)) return true;
  for (const std::string_view mark :
       {"# npusan", "\"name\": \"npusan\"", "name=\"npusan\"", "<title>npusan"}) {
    if (mentions(head, mark)) return true;
  }
  // Text and annotations end with the summary.
  const Stream file(head.empty() ? nullptr : std::fopen(path.c_str(), "re"));
  if (!file) return false;
  std::fseek(file.get(), -static_cast<long>(head.size()), SEEK_END);
  std::string tail(head.size(), '\0');
  tail.resize(std::fread(tail.data(), 1, tail.size() - 1, file.get()));
  return std::string_view(tail).substr(tail.rfind('\n') + 1).starts_with("npusan: ");
}

bool servesAsInput(std::string_view kind) {
  return kind == "json" || kind == "suppressions" || kind == kDumpKind;
}

}  // namespace npusan
