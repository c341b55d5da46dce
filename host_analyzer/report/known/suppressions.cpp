#include "host_analyzer/report/known/suppressions.h"

#include <fnmatch.h>

#include <iomanip>
#include <sstream>

#include "host_analyzer/base/input_error.h"
#include "host_analyzer/base/words.h"

namespace npusan {
namespace {

bool matchesPattern(const std::string& pattern, std::string_view text) {
  return fnmatch(pattern.c_str(), std::string(text).c_str(), FNM_NOESCAPE) == 0;
}

// A file pattern matches the end of a path, in whole names.
bool matchesFile(const std::string& pattern, const Frame& frame, const SourceTree& sources) {
  const std::string compiled = frame.file.starts_with('/')
                                   ? std::string(frame.file)
                                   : fmt::format("{}/{}", frame.directory, frame.file);
  return matchesPattern(pattern, compiled) || matchesPattern(pattern, sources.pathOf(frame)) ||
         matchesPattern("*/" + pattern, sources.pathOf(frame));
}

// Under -ffile-prefix-map a file has two names.
bool matchesEitherName(const std::string& pattern, const Frame& frame, const SourceTree& sources) {
  return matchesFile(pattern, frame, sources) ||
         (!frame.mappedFile.empty() &&
          matchesFile(pattern, {.directory = frame.directory, .file = frame.mappedFile}, sources));
}

std::vector<Frame> framesOfAllSites(const Finding& finding, const Stacks& stacks) {
  std::vector<Frame> frames;
  for (const FindingSite& site : finding.sites)
    std::ranges::copy(stacks.frames(site.stack), back_inserter(frames));
  return frames;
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
    if (std::ranges::none_of(allKinds(),
                             [&](Kind kind) { return matchesPattern(entry.kind, infoOf(kind).name); })) {
      fail(fmt::format("unknown kind '{:.40}'; an entry starts with * or a kind that `npusan explain` lists",
                       printable(entry.kind)));
    }
    for (std::string field; !(field = nextName(line)).empty();) {
      if (field != "kernel" && field != "file" && field != "function" && field != "identity")
        fail(fmt::format("expected kernel=, file=, function= or identity=, not '{:.40}'", printable(field)));
      if (line.get() != '=') fail(fmt::format("write {}=PATTERN, with no space", field));
      if (line.peek() == EOF || std::isspace(line.peek()) != 0) fail(field + "= has no pattern");
      if (line.peek() == '\'') fail("quote a pattern with \", not '");
      std::string pattern;
      if (!(line >> std::quoted(pattern))) fail(fmt::format("the quote after {}= is not closed", field));
      if (!entry.patterns.emplace(field, pattern).second) fail(field + "= is given twice");
    }
    const auto written = entry.patterns.extract("identity");
    const std::optional<Identity> identity = written ? parseIdentity(written.mapped()) : std::nullopt;
    if (written && !identity) fail("identity= is not as npusan wrote it; copy it whole from a report");
    keep(std::move(entry), identity);
  }
}

void Suppressions::keep(Entry entry, const std::optional<Identity>& identity) {
  if (identity) {
    faults_.push_back({*identity});
    entryOfFault_.push_back(entries_.size());
  } else {
    byNames_[{entry.onlyName("kernel"), entry.onlyName("function"), entry.onlyName("file")}].push_back(
        entries_.size());
  }
  entries_.push_back(std::move(entry));
}

std::string Suppressions::Entry::onlyName(const std::string& field) const {
  const auto pattern = patterns.find(field);
  if (pattern == patterns.end() || pattern->second.find('[') != std::string::npos) return "";
  const std::string_view name = field == "file" ? fileNameOf(pattern->second) : pattern->second;
  return std::string(name.find_first_of("*?") == name.npos ? name : "");
}

bool Suppressions::Entry::matches(const Finding& finding, const Stacks& stacks,
                                  const SourceTree& sources) const {
  if (!matchesPattern(kind, infoOf(finding.kind).name)) return false;
  const std::vector<Frame> frames = framesOfAllSites(finding, stacks);
  return std::ranges::all_of(patterns, [&](const std::pair<const std::string, std::string>& condition) {
    const auto& [field, pattern] = condition;
    if (field == "kernel") return matchesPattern(pattern, finding.kernel);
    return std::ranges::any_of(frames, [&](const Frame& frame) {
      return field == "file" ? matchesEitherName(pattern, frame, sources)
                             : matchesPattern(pattern, frame.function);
    });
  });
}

std::vector<size_t> Suppressions::candidatesFor(const Finding& finding, const Stacks& stacks,
                                                const SourceTree& sources) const {
  std::set<std::string> functions = {""};
  std::set<std::string> files = {""};
  for (const Frame& frame : framesOfAllSites(finding, stacks)) {
    functions.emplace(frame.function);
    files.emplace(fileNameOf(frame.file));
    files.emplace(fileNameOf(sources.pathOf(frame)));
  }
  std::vector<size_t> candidates;
  for (const std::string& kernel : std::set<std::string>{"", finding.kernel}) {
    for (const std::string& function : functions) {
      for (const std::string& file : files) {
        if (const auto found = byNames_.find({kernel, function, file}); found != byNames_.end())
          std::ranges::copy(found->second, back_inserter(candidates));
      }
    }
  }
  return candidates;
}

std::vector<bool> Suppressions::covers(const Verdict& verdict, const SourceTree& sources) {
  const std::vector<std::optional<size_t>> faults =
      matchFaults(faults_, verdict, [&](size_t fault, const Finding& finding) {
        return entries_[entryOfFault_[fault]].matches(finding, verdict.stacks, sources);
      });
  std::vector<bool> covered(faults.size());
  for (size_t i = 0; i < covered.size() && !entries_.empty(); ++i) {
    const Finding& finding = verdict.findings[i];
    if (faults[i]) covered[i] = entries_[entryOfFault_[*faults[i]]].used = true;
    for (const size_t candidate : candidatesFor(finding, verdict.stacks, sources)) {
      Entry& entry = entries_[candidate];
      if (covered[i] && entry.used) continue;
      if (entry.matches(finding, verdict.stacks, sources)) covered[i] = entry.used = true;
    }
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

}  // namespace npusan
