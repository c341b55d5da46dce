#include "host_analyzer/report/common_cures.h"

#include <algorithm>

#include "host_analyzer/report/known/matching.h"

namespace npusan {
namespace {

// Its place is in the source, whichever calls lead there. Reports count findings by kernel, and a search by
// test.
using CurePlace = std::tuple<std::string, u64, Severity, Frame, Sync>;

std::set<CurePlace> curePlacesOf(const Finding& race, const std::set<MissingSync>& lacks,
                                 const Stacks& stacks) {
  std::set<CurePlace> places;
  for (const MissingSync& missing : lacks)
    places.emplace(race.kernel, race.key.unplaced, race.severity,
                   stacks.partingFrame(missing.second, missing.first), missing.sync);
  return places;
}

void foldAmong(std::deque<Finding>& findings, const Stacks& stacks) {
  // Those with the most cures take in the others, in an order that does not depend on the run's.
  std::multimap<std::pair<i64, std::set<SourcePosition>>, Finding*> races;
  for (Finding& finding : findings) {
    if (finding.causes.insideCore() && !finding.causes.betweenCores)
      races.emplace(std::pair(-std::ssize(finding.causes.own), positionsOf(finding, stacks)), &finding);
  }
  std::map<CurePlace, Finding*> heads;
  for (const auto& [rank, race] : races) {
    const std::set<CurePlace> own = curePlacesOf(*race, race->causes.own, stacks);
    const std::set<CurePlace> places =
        own.empty() ? curePlacesOf(*race, race->causes.inherited, stacks) : own;
    if (!std::ranges::all_of(places, [&heads](const CurePlace& place) { return heads.contains(place); })) {
      for (const CurePlace& place : own) heads.emplace(place, race);
      continue;
    }
    Finding& head = *heads.at(*places.begin());
    head.count += race->count;
    head.tests.add(race->tests);
    head.folded.push_back(std::exchange(*race, {.kind = race->kind, .count = 0}));
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.count == 0; });
}

}  // namespace

void foldByCure(Verdict& verdict) {
  for (std::deque<Finding>* findings : {&verdict.findings, &verdict.suppressed, &verdict.baselined})
    foldAmong(*findings, verdict.stacks);
}

}  // namespace npusan
