#include "host_analyzer/report/known/known_findings.h"

#include <fmt/format.h>

namespace npusan {

void mergeAcrossCheckouts(Verdict& verdict, const SourceTree& sources) {
  // Findings of one kind at the very same stacks are different faults, and stay apart by their rank.
  std::map<std::pair<Kind, std::set<StackId>>, u32> ranks;
  std::map<std::tuple<std::string, std::set<std::string>, u32>, Finding*> firsts;
  for (Finding& finding : verdict.findings) {
    std::set<StackId> stacks;
    std::set<std::string> places;
    for (const FindingSite& site : finding.sites) {
      stacks.insert(verdict.stacks.userPart(site.stack));
      std::string place;
      for (const Frame& frame : verdict.stacks.frames(site.stack)) {
        if (!frame.library)
          place += fmt::format("{}:{}:{}\n", sources.pathOf(frame), frame.line, frame.column);
      }
      places.insert(place);
    }
    const auto [first, added] = firsts.try_emplace(
        {verdict.fingerprintOf(finding), places, ranks[{finding.kind, stacks}]++}, &finding);
    if (!added) first->second->count += std::exchange(finding.count, 0);
  }
  verdict.discardIf([](const Finding& finding) { return finding.count == 0; });
}

void setAsideKnown(Verdict& verdict, Suppressions& suppressions, Baseline& baseline,
                   const SourceTree& sources) {
  verdict.discardIf([&](const Finding& finding) {
    const bool suppressed = suppressions.covers(finding, verdict.stacks, sources);
    if (!suppressed && !baseline.take(verdict.fingerprintOf(finding))) return false;
    (suppressed ? verdict.suppressed : verdict.baselined).push_back(finding);
    if (finding.kind == Kind::Deadlock)
      verdict.noteGap(fmt::format("{} has a known deadlock, and what follows it was not checked",
                                  finding.kernel.empty() ? "the host" : finding.kernel));
    return true;
  });
  std::ranges::copy(suppressions.unused(), back_inserter(verdict.warnings));
}

}  // namespace npusan
