#include "host_analyzer/debug/stops.h"

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"

namespace npusan {
namespace {

std::vector<size_t> sidesToStopAt(const Finding& finding) {
  std::vector<size_t> sides;
  for (size_t side = 0; side < finding.sites.size(); ++side) {
    if (finding.sites[side].execution) sides.push_back(side);
  }
  if (!sides.empty() && finding.kind != Kind::Race && finding.kind != Kind::CacheHazard) sides.resize(1);
  return sides;
}

}  // namespace

std::optional<LaunchName> LaunchNamer::take(const Chunk& chunk) {
  if (chunk.tag != LaunchBegin::kTag) return std::nullopt;
  const auto begin = std::get<LaunchBegin>(*decodeMessage(chunk));
  LaunchName name{std::string(begin.kernel), begin.device, begin.launch};
  name.turn = turns_[name]++;
  return name;
}

std::vector<DebugStop> stopsFor(const Verdict& verdict, const std::vector<LaunchName>& launches,
                                DebugChoice choice) {
  const std::vector<const Finding*> findings = printedFindings(verdict, {});
  if (choice.finding > findings.size()) {
    throw UsageError(fmt::format("there is no finding {}: the run has {}", choice.finding,
                                 counted(findings.size(), "finding")));
  }
  const auto chosen =
      choice.finding != 0
          ? findings.begin() + choice.finding - 1
          : std::ranges::find_if(findings, [](const Finding* one) { return !sidesToStopAt(*one).empty(); });
  if (chosen == findings.end()) return {};
  const Finding& finding = **chosen;
  const std::string title =
      fmt::format("finding {} [{}]", chosen - findings.begin() + 1, infoOf(finding.kind).name);
  std::vector<size_t> sides = sidesToStopAt(finding);
  if (sides.empty()) throw UsageError(title + " has no instruction of a kernel to stop at");
  if (choice.side > finding.sites.size())
    throw UsageError(fmt::format("{} has only {}", title, counted(finding.sites.size(), "side")));
  if (choice.side != 0) sides = {choice.side - 1};

  std::vector<DebugStop> stops;
  for (const size_t side : sides) {
    const FindingSite& site = finding.sites[side];
    if (!site.execution)
      throw UsageError(fmt::format("side {} of {} is no instruction of a kernel", side + 1, title));
    const std::string which =
        finding.sites.size() > 1 ? fmt::format(", side {} of {}", side + 1, finding.sites.size()) : "";
    stops.push_back({launches.at(site.execution->launch.number), *site.execution,
                     fmt::format("{}{}: {}", title, which, headingOf(site)),
                     ownFrame(verdict.stacks, finding, side)});
  }
  return stops;
}

}  // namespace npusan
