#include "host_analyzer/checkers/threads/thread_summary.h"

namespace npusan {
namespace {

// Fewer may be evenly spaced by chance, and a wide region slows every search of the bytes in between.
constexpr size_t kFewestEvenRuns = 4;

bool absorbRun(Range& run, Range next) {
  if (next.begin < run.begin || next.begin > run.end) return false;
  run.end = std::max(run.end, next.end);
  return true;
}

void sortAndMergeRuns(std::vector<Range>& runs) {
  std::ranges::sort(runs, {}, &Range::begin);
  size_t last = 0;
  for (const Range& run : runs) {
    if (!absorbRun(runs[last], run)) runs[++last] = run;
  }
  runs.resize(last + 1);
}

}  // namespace

void ThreadSummary::add(const Use& use, Range bytes) {
  auto found = std::ranges::find_if(gathered_, [&use](const Gathered& other) {
    return other.use.actor.stack == use.actor.stack && other.use.buffer == use.buffer &&
           other.use.mode == use.mode && other.use.actor.party.isFlag == use.actor.party.isFlag;
  });
  if (found == gathered_.end()) found = gathered_.insert(found, {use});
  found->use = use;
  if (!found->runs.empty() && absorbRun(found->runs.back(), bytes)) return;
  found->runs.push_back(bytes);
  ++runs_;
}

void ThreadSummary::take(const std::function<void(const Use&, const Region&)>& visit) {
  std::ranges::sort(gathered_, {}, [](const Gathered& each) { return each.use.actor.epoch; });
  for (auto& [use, runs] : gathered_) {
    sortAndMergeRuns(runs);
    // Equal runs that are evenly spaced, such as the rows of a tile, make one region.
    for (size_t first = 0, end = 0; first < runs.size(); first = end) {
      const i64 pitch = first + 1 < runs.size() ? runs[first + 1].begin - runs[first].begin : 0;
      for (end = first + 1; end < runs.size() && runs[end].size() == runs[first].size() &&
                            runs[end].begin - runs[end - 1].begin == pitch;)
        ++end;
      if (end - first < kFewestEvenRuns) end = first + 1;
      visit(use, Region(runs[first].begin, runs[first].size(), {{static_cast<i64>(end - first), pitch}}));
    }
  }
  gathered_.clear();
  runs_ = 0;
}

}  // namespace npusan
