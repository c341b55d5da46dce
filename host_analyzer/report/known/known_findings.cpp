#include "host_analyzer/report/known/known_findings.h"

#include <fmt/format.h>

namespace npusan {
namespace {

// The key that a finding folded by, with paths in place of stacks.
using PathOf = std::function<std::string(const Frame&)>;
auto keyInAnyCheckout(const Finding& finding, const Stacks& stacks, const PathOf& pathOf) {
  std::multiset<std::string> sides;
  for (const StackId stack : {finding.key.first, finding.key.second}) {
    std::string side;
    for (const Frame& frame : stacks.frames(stack)) {
      // A library or a program can be installed anywhere.
      const std::string place = frame.file.empty() ? std::string(fileNameOf(frame.module))
                                : frame.library    ? std::string(fileNameOf(frame.file))
                                                   : pathOf(frame);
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
    if (finding.endsLaunch())
      verdict.noteGap(fmt::format("{} has a known {}, and what follows it was not checked",
                                  finding.kernel.empty() ? "the host" : finding.kernel,
                                  infoOf(finding.kind).name));
    aside.push_back(takeOut(finding));
  }
  verdict.discardIf([](const Finding& finding) { return finding.count == 0; });
}

void mergeBy(Verdict& verdict, const PathOf& pathOf, bool withinRuns) {
  const auto inOneRun = [](const Finding& a, const Finding& b) {
    if (a.sites.empty() || b.sites.empty()) return false;
    const std::optional<Execution>& first = a.sites.front().execution;
    const std::optional<Execution>& second = b.sites.front().execution;
    return first && second && first->launch.run == second->launch.run;
  };
  std::map<std::pair<FindingKey, std::multiset<std::string>>, Finding*> firsts;
  for (Finding& finding : verdict.findings) {
    const auto [first, added] =
        firsts.try_emplace(keyInAnyCheckout(finding, verdict.stacks, pathOf), &finding);
    if (!added && (withinRuns || !inOneRun(*first->second, finding))) first->second->absorb(takeOut(finding));
  }
  verdict.discardIf([](const Finding& finding) { return finding.count == 0; });
}

}  // namespace

void mergeAcrossCheckouts(Verdict& verdict, const SourceTree& sources) {
  mergeBy(verdict, [&sources](const Frame& frame) { return sources.pathOf(frame); }, true);
  // Each job of a matrix may have built the project in a folder of its own.
  if (verdict.dumps > 1)
    mergeBy(verdict, [&sources](const Frame& frame) { return sources.pathInAnyCopy(frame); }, false);
}

void setAsideKnown(Verdict& verdict, Suppressions& suppressions, const Baseline& baseline,
                   const SourceTree& sources) {
  setAside(verdict, suppressions.covers(verdict, sources), verdict.suppressed);
  setAside(verdict, baseline.covers(verdict), verdict.baselined);
  std::ranges::copy(suppressions.unused(), back_inserter(verdict.warnings));
}

}  // namespace npusan
