#include "host_analyzer/report/known/suppressions.h"

#include <fnmatch.h>

#include <iomanip>
#include <sstream>

#include "host_analyzer/base/input_error.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/report/renderers.h"

namespace npusan {
namespace {

bool matches(const std::string& pattern, std::string_view text) {
  return fnmatch(pattern.c_str(), std::string(text).c_str(), FNM_NOESCAPE) == 0;
}

// A file pattern matches the end of a path, in whole names.
bool matchesFile(const std::string& pattern, const Frame& frame, const SourceTree& sources) {
  const std::string compiled = frame.file.starts_with('/')
                                   ? std::string(frame.file)
                                   : fmt::format("{}/{}", frame.directory, frame.file);
  return matches(pattern, compiled) || matches(pattern, sources.pathOf(frame)) ||
         matches("*/" + pattern, sources.pathOf(frame));
}

// A pattern that matches just `text`, as a field's value.
std::string fieldOf(std::string_view name, std::string_view text) {
  if (text.empty()) return "";
  // Patterns match bytes. Text that is not safe to show keeps only its visible ASCII.
  const bool safe = printable(text) == text;
  std::string pattern;
  for (const char letter : text) {
    const bool wildcard = letter == '*' || letter == '?' || letter == '[' || letter == '#';
    pattern += wildcard ? std::string{'[', letter, ']'}
                        : std::string(1, safe || std::isprint(u8(letter)) != 0 ? letter : '?');
  }
  if (pattern.find_first_of(" \"'#\\") != std::string::npos)
    pattern = (std::ostringstream() << std::quoted(pattern)).str();
  return fmt::format(" {}={}", name, pattern);
}

// Empty at the end of the line and at a comment.
std::string nextName(std::istream& line) {
  std::string name;
  for (line >> std::ws;
       line.peek() != EOF && std::isspace(line.peek()) == 0 && (name.empty() || line.peek() != '=');)
    name += static_cast<char>(line.get());
  return name.starts_with('#') ? "" : name;
}

}  // namespace

void Suppressions::add(const std::string& file, std::string_view text) {
  std::istringstream lines(replaceAll(replaceAll(requireUtf8(file, text), "\r\n", "\n"), "\r", "\n"));
  size_t number = 0;
  for (std::string content; std::getline(lines, content);) {
    ++number;
    const auto fail = [&](const std::string& cause) { throw InputError(file, number, cause); };
    if (content.find('\0') != std::string::npos) fail("this is not text");
    std::istringstream line(content);
    Entry entry{fmt::format("{}:{}", file, number), nextName(line)};
    if (entry.kind.empty()) continue;
    if (std::ranges::none_of(allKinds(), [&](Kind kind) { return matches(entry.kind, infoOf(kind).name); })) {
      fail(fmt::format("unknown kind '{:.40}'; an entry starts with * or a kind that `npusan explain` lists",
                       printable(entry.kind)));
    }
    for (std::string field; !(field = nextName(line)).empty();) {
      if (field != "kernel" && field != "file" && field != "function")
        fail(fmt::format("expected kernel=, file= or function=, not '{:.40}'", printable(field)));
      if (line.get() != '=') fail(fmt::format("write {}=PATTERN, with no space", field));
      if (line.peek() == EOF || std::isspace(line.peek()) != 0) fail(field + "= has no pattern");
      if (line.peek() == '\'') fail("quote a pattern with \", not '");
      std::string pattern;
      if (!(line >> std::quoted(pattern))) fail(fmt::format("the quote after {}= is not closed", field));
      if (!entry.patterns.emplace(field, pattern).second) fail(field + "= is given twice");
    }
    entries_.push_back(std::move(entry));
  }
}

bool Suppressions::covers(const Finding& finding, const Stacks& stacks, const SourceTree& sources) {
  std::vector<Frame> frames;
  for (const FindingSite& site : finding.sites)
    std::ranges::copy(stacks.frames(site.stack), back_inserter(frames));
  const auto holds = [&](const std::pair<const std::string, std::string>& condition) {
    const auto& [field, pattern] = condition;
    if (field == "kernel") return matches(pattern, finding.kernel);
    return std::ranges::any_of(frames, [&](const Frame& frame) {
      return field == "file" ? matchesFile(pattern, frame, sources) : matches(pattern, frame.function);
    });
  };
  bool covered = false;
  for (Entry& entry : entries_) {
    if (matches(entry.kind, infoOf(finding.kind).name) && std::ranges::all_of(entry.patterns, holds))
      covered = entry.used = true;
  }
  return covered;
}

std::vector<std::string> Suppressions::unused() const {
  std::vector<std::string> warnings;
  for (const Entry& entry : entries_) {
    if (!entry.used) warnings.push_back(entry.origin + ": unused suppression: it matches no finding");
  }
  return warnings;
}

std::string renderSuppressions(const Verdict& verdict, const ReportOptions& options) {
  std::set<std::string> entries;
  for (const std::deque<Finding>* findings : {&verdict.findings, &verdict.suppressed}) {
    for (const Finding& finding : *findings) {
      const Frame& frame = userFrame(verdict.stacks, finding);
      std::string_view path = options.sources.pathOf(frame);
      if (path.starts_with('/')) path.remove_prefix(path.rfind('/') + 1);
      entries.insert(fmt::format("{}{}{}{}\n", infoOf(finding.kind).name, fieldOf("kernel", finding.kernel),
                                 fieldOf("file", path), fieldOf("function", frame.function)));
    }
  }
  std::string text = "# npusan suppressions: KIND [kernel=PATTERN] [file=PATTERN] [function=PATTERN]\n";
  for (const std::string& entry : entries) text += entry;
  return text;
}

}  // namespace npusan
