#include "host_analyzer/findings/finding.h"

#include "host_analyzer/base/words.h"

namespace npusan {

FindingSite hostSite(std::string_view access, std::string_view call, StackId stack) {
  return {.core = "host", .access = std::string(access), .instruction = std::string(call), .stack = stack};
}

std::string headingOf(const FindingSite& site) {
  std::string place = site.core != "host" ? site.core : site.task ? site.task->place : "the host";
  if (!site.pipe.empty()) place += ", pipe " + site.pipe;
  if (site.thread) place += ", " + threadOf(site);
  if (site.task && site.execution)
    place += fmt::format(", in launch {} on {}", site.execution->launch.number, site.task->place);
  return printable(fmt::format("{} by {} on {}", site.access, site.instruction, place));
}

std::string threadOf(const FindingSite& site) {
  const auto text = [](const Dim3& place) { return fmt::format("({},{},{})", place.x, place.y, place.z); };
  if (!site.thread) return {};
  return "thread " + text(*site.thread) + (site.threadBlock ? " of block " + text(*site.threadBlock) : "");
}

void Finding::absorb(Finding other) {
  if (other.severity > severity) {
    std::swap(*this, other);
    std::swap(tests, other.tests);  // so that the latest stays so
  }
  count += other.count;
  tests.add(other.tests);
  causes.add(other.causes);
  for (const auto& [access, reach] : other.reaches) addReach(reaches, access, reach);
}

Reaches reachesOf(const Finding& finding) {
  if (!finding.reaches.empty() || finding.sites.empty()) return finding.reaches;
  // Which side of a conflict comes first is an accident.
  const bool conflict = finding.kind == Kind::Race || finding.kind == Kind::CacheHazard;
  const std::string mode = conflict ? "" : finding.sites.front().access;
  if (const std::optional<FindingBuffer>& buffer = finding.buffer) {
    return {{{mode, finding.space, buffer->allocatedAt, static_cast<u64>(buffer->bounds.size())},
             reachOf(finding.bytes, buffer->bounds)}};
  }
  const u64 size = finding.space ? finding.bytes.size() : 0;
  return {{{mode, finding.space}, {0, size, size}}};
}

}  // namespace npusan
