#include "host_analyzer/timeline/precedence.h"

#include <algorithm>

namespace npusan::timeline {

StepId Precedence::add(Ticks length, StepId after) {
  const auto step = static_cast<StepId>(steps_.size());
  steps_.push_back({0, length});
  order(after, step);
  return step;
}

void Precedence::order(StepId before, StepId after) {
  if (before != kNoStep) edges_.emplace_back(before, after);
}

Ticks Precedence::solve() {
  std::ranges::sort(edges_);
  std::vector<u32> awaited(steps_.size());
  for (const auto& [before, after] : edges_) ++awaited[after];
  std::vector<bool> placed(steps_.size());
  std::vector<StepId> ready;
  for (StepId step = 0; step < steps_.size(); ++step) {
    if (awaited[step] == 0) ready.push_back(step);
  }

  Ticks lastEnd = 0;
  for (StepId oldest = 0; oldest < steps_.size();) {
    if (ready.empty()) ready.push_back(oldest);
    const StepId step = ready.back();
    ready.pop_back();
    placed[step] = true;
    lastEnd = std::max(lastEnd, end(step));
    for (auto edge = std::ranges::lower_bound(edges_, std::pair(step, StepId{0}));
         edge != edges_.end() && edge->first == step; ++edge) {
      const StepId next = edge->second;
      if (placed[next]) continue;
      steps_[next].start = std::max(steps_[next].start, end(step));
      if (--awaited[next] == 0) ready.push_back(next);
    }
    while (oldest < steps_.size() && placed[oldest]) ++oldest;
  }
  return lastEnd;
}

}  // namespace npusan::timeline
