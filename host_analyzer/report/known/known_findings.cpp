#include "host_analyzer/report/known/known_findings.h"

#include <fmt/format.h>

namespace npusan {
namespace {

// The key that a finding folded by, with paths in place of stacks.
auto keyInAnyCheckout(const Finding& finding, const Stacks& stacks, const SourceTree& sources) {
  std::multiset<std::string> sides;
  for (const StackId stack : {finding.key.first, finding.key.second}) {
    std::string side;
    for (const Frame& frame : stacks.frames(stack)) {
      // A library or a program can be installed anywhere.
      const std::string_view place = frame.file.empty() ? fileNameOf(frame.module)
                                     : frame.library    ? fileNameOf(frame.file)
                                                        : std::string_view(sources.pathOf(frame));
      side += fmt::format("{}:{}:{} {} {} {}\n", place, frame.line, frame.column,
                          frame.file.empty() ? frame.pc : 0, frame.function, frame.text);
    }
    sides.insert(side);
  }
  FindingKey rest = finding.key;
  rest.first = rest.second = kNoStack;
  return std::pair(rest, sides);
}

// Leaves a finding with no occurrences in its place.
Finding takeOut(Finding& finding) { return std::exchange(finding, {.kind = finding.kind, .count = 0}); }

void setAside(Verdict& verdict, const std::vector<bool>& known, std::deque<Finding>& aside) {
  for (size_t i = 0; i < known.size(); ++i) {
    if (!known[i]) continue;
    Finding& finding = verdict.findings[i];
    if (finding.kind == Kind::Deadlock)
      verdict.noteGap(fmt::format("{} has a known deadlock, and what follows it was not checked",
                                  finding.kernel.empty() ? "the host" : finding.kernel));
    aside.push_back(takeOut(finding));
  }
  verdict.discardIf([](const Finding& finding) { return finding.count == 0; });
}

}  // namespace

void mergeAcrossCheckouts(Verdict& verdict, const SourceTree& sources) {
  std::map<std::pair<FindingKey, std::multiset<std::string>>, Finding*> firsts;
  for (Finding& finding : verdict.findings) {
    const auto [first, added] =
        firsts.try_emplace(keyInAnyCheckout(finding, verdict.stacks, sources), &finding);
    if (!added) first->second->absorb(takeOut(finding));
  }
  verdict.discardIf([](const Finding& finding) { return finding.count == 0; });
}

void setAsideKnown(Verdict& verdict, Suppressions& suppressions, const Baseline& baseline,
                   const SourceTree& sources) {
  setAside(verdict, suppressions.covers(verdict, sources), verdict.suppressed);
  setAside(verdict, baseline.covers(verdict), verdict.baselined);
  std::ranges::copy(suppressions.unused(), back_inserter(verdict.warnings));
}

}  // namespace npusan
