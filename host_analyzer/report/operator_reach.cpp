#include "host_analyzer/report/operator_reach.h"

#include <fmt/ranges.h>

#include "host_analyzer/base/words.h"

namespace npusan {
namespace {

// Such as "3, 7-9". The JSON report has them all.
template <class Number>
std::string abridgedRuns(const std::vector<Number>& numbers) {
  constexpr size_t kMostRuns = 24;
  std::vector<std::string> runs;
  size_t next = 0;
  while (next < numbers.size() && runs.size() < kMostRuns) {
    const size_t first = next++;
    while (next < numbers.size() && numbers[next] == numbers[next - 1] + 1) ++next;
    runs.push_back(next - first == 1 ? std::to_string(numbers[first])
                                     : fmt::format("{}-{}", numbers[first], numbers[next - 1]));
  }
  const size_t left = numbers.size() - next;
  return fmt::format("{}{}", fmt::join(runs, ", "), left == 0 ? "" : fmt::format(" and {} more", left));
}

}  // namespace

std::vector<std::string> reachLines(const Verdict& verdict, const ReportOptions& options) {
  std::vector<std::string> lines;
  for (const OperatorReach& reach : verdict.operators) {
    u64 missed = 0;
    for (const MissedLines& file : reach.linesMissed) missed += file.lines.size();
    lines.push_back(fmt::format("{}: tiled {} and ran {}, with {} of {}, {} of {} and {} of {}", reach.type,
                                counted(reach.tilings, "case"), reach.cases, reach.typeRowsRun,
                                counted(reach.typeRows, "type row"), reach.keysRun.size(),
                                counted(reach.keysRun.size() + reach.keysMissed.size(), "tiling key"),
                                reach.lines - missed, counted(reach.lines, "built kernel line")));
    if (!reach.keysMissed.empty())
      lines.push_back(
          fmt::format("{}: tiling keys never reached: {}", reach.type, abridgedRuns(reach.keysMissed)));
    for (const MissedLines& file : reach.linesMissed) {
      lines.push_back(fmt::format("{}: lines never reached in {}: {}", reach.type,
                                  options.sources.linkOf({.directory = "/", .file = file.file}),
                                  abridgedRuns(file.lines)));
    }
  }
  return lines;
}

}  // namespace npusan
