#include "operators/sweep/queue.h"

#include <bit>

namespace npusan::op {
namespace {

constexpr double kLeastSeconds = 0.005;
// Until a key has shown its own pace on a case of some size.
constexpr double kFirstSecondsPerElement = 2e-7;
constexpr u64 kTellingElements = 1U << 14U;
constexpr u64 kLargestStep = 16;
constexpr size_t kMostInBatch = 64;

// Each class has 16 times the elements of the one before.
u32 classOf(const Trial& trial) { return std::bit_width(trial.concrete.elements() >> 8U) / 4; }

}  // namespace

void Queue::add(Trial trial, Novelty novelty) {
  trial.answer.edges = {};
  const u64 elements = trial.concrete.elements();
  // Among cases with equal news the smallest comes first. The rest keep the order of the search.
  const u64 order = novelty == Novelty::Key ? elements : 0;
  classes_[classOf(trial)].waiting.emplace(std::pair(novelty, order), std::move(trial));
}

std::vector<KernelChoice> Queue::choices() const {
  std::set<KernelChoice> choices;
  for (const auto& [number, each] : classes_) {
    for (const auto& [order, trial] : each.waiting) choices.insert({trial.sketch.row, trial.key()});
  }
  return {choices.begin(), choices.end()};
}

size_t Queue::size() const {
  size_t count = 0;
  for (const auto& [number, each] : classes_) count += each.waiting.size();
  return count;
}

void Queue::dropIf(const std::function<bool(const Trial&)>& unwanted) {
  for (auto& [number, each] : classes_)
    std::erase_if(each.waiting, [&](const auto& entry) { return unwanted(entry.second); });
}

double Queue::expectedSeconds(const Trial& trial) const {
  const auto known = paces_.find(trial.key());
  const double perElement = known != paces_.end() && known->second.elements >= kTellingElements
                                ? known->second.seconds / static_cast<double>(known->second.elements)
                                : kFirstSecondsPerElement;
  return kLeastSeconds + perElement * static_cast<double>(trial.concrete.elements());
}

// Some kernels take far more than twice the time for twice the size.
bool Queue::isSafeStep(const Trial& trial) const {
  const auto known = paces_.find(trial.key());
  return known == paces_.end() ||
         trial.concrete.elements() <= kLargestStep * std::max(known->second.elements, kTellingElements);
}

std::vector<Trial> Queue::take(double seconds, double longest) {
  std::vector<Trial> batch;
  std::set<u32> passedOver;
  while (seconds > 0 && batch.size() < kMostInBatch) {
    // A key that has never run goes before any share.
    const auto turn = std::ranges::min_element(classes_, {}, [&](const auto& entry) {
      const auto& [number, each] = entry;
      const bool closed = each.waiting.empty() || passedOver.contains(number);
      return std::tuple(closed, closed || paces_.contains(each.waiting.begin()->second.key()),
                        each.secondsSpent);
    });
    if (turn == classes_.end() || turn->second.waiting.empty() || passedOver.contains(turn->first)) break;
    auto& waiting = turn->second.waiting;
    const auto next = llvm::find_if(waiting, [&](const auto& entry) {
      return isSafeStep(entry.second) && expectedSeconds(entry.second) <= longest;
    });
    if (next == waiting.end()) {
      passedOver.insert(turn->first);
      continue;
    }
    const double expected = expectedSeconds(next->second);
    seconds -= expected;
    turn->second.secondsSpent += expected;
    paces_.try_emplace(next->second.key());
    batch.push_back(std::move(waiting.extract(next).mapped()));
  }
  return batch;
}

void Queue::noteRun(const TrialRun& run) {
  classes_[classOf(run.trial)].secondsSpent += run.seconds - expectedSeconds(run.trial);
  Pace& pace = paces_[run.trial.key()];
  if (const u64 elements = run.trial.concrete.elements(); elements >= pace.elements)
    pace = {elements, run.seconds};
}

}  // namespace npusan::op
