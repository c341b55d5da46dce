#include "operators/sweep/queue.h"

#include <bit>
#include <cmath>

namespace npusan::op {
namespace {

constexpr double kLeastSeconds = 0.002;
// Until a key has shown its own pace on a case of some size.
constexpr double kFirstSecondsPerElement = 2e-7;
constexpr u64 kTellingElements = 1U << 14U;
constexpr u64 kLargestStep = 16;
constexpr size_t kMostInBatch = 400;

// By Novelty.
constexpr double kTraitWorth[] = {200, 100, 8, 4, 1};
// A case with no new trait may still have what no trait shows.
constexpr double kLeastWorth = 10;

// Each class has 16 times the elements of the one before.
u32 classOf(u64 elements) { return std::bit_width(elements >> 8U) / 4; }

}  // namespace

void Queue::add(Trial trial) {
  trial.answer.edges = {};
  const u64 elements = trial.concrete.elements();
  Waiting waiting{std::move(trial), elements};
  const double worth = worthOf(waiting);
  classes_[classOf(elements)].waiting.emplace(worth, std::move(waiting));
}

std::vector<KernelChoice> Queue::choices(const Subject& subject) const {
  std::set<KernelChoice> choices;
  for (const auto& [number, each] : classes_) {
    for (const auto& [worth, waiting] : each.waiting) choices.insert(subject.choiceOf(waiting.trial));
  }
  return {choices.begin(), choices.end()};
}

void Queue::dropIf(const std::function<bool(const Trial&)>& unwanted) {
  for (auto& [number, each] : classes_)
    std::erase_if(each.waiting, [&](const auto& entry) { return unwanted(entry.second.trial); });
}

double Queue::expectedSeconds(u64 key, u64 elements) const {
  const auto known = paces_.find(key);
  const double perElement = known != paces_.end() && known->second.elements >= kTellingElements
                                ? known->second.seconds / static_cast<double>(known->second.elements)
                                : kFirstSecondsPerElement;
  return kLeastSeconds + perElement * static_cast<double>(elements);
}

// Some kernels take far more than twice the time for twice the size.
bool Queue::isSafeStep(u64 key, u64 elements) const {
  const auto known = paces_.find(key);
  return known == paces_.end() ||
         elements <= kLargestStep * std::max(known->second.elements, kTellingElements);
}

double Queue::worthOf(const Waiting& waiting) const {
  double worth = 0;
  for (const Trait& trait : waiting.trial.traits)
    worth += traitsTaken_.contains(trait.hash) ? 0 : kTraitWorth[static_cast<size_t>(trait.kind)];
  return worth / expectedSeconds(waiting.trial.key(), waiting.elements);
}

// A case loses worth as others are taken, so only the first needs a new look.
Queue::Line::iterator Queue::bestIn(Line& line, double longest) {
  for (auto next = line.begin(); next != line.end();) {
    const u64 key = next->second.trial.key();
    if (!isSafeStep(key, next->second.elements) || expectedSeconds(key, next->second.elements) > longest) {
      ++next;
      continue;
    }
    const double worth = worthOf(next->second);
    if (worth >= next->first || std::next(next) == line.end() || worth >= std::next(next)->first) return next;
    auto entry = line.extract(next++);
    entry.key() = worth;
    line.insert(std::move(entry));
  }
  return line.end();
}

std::vector<Trial> Queue::take(double seconds, double longest) {
  std::vector<Trial> batch;
  while (seconds > 0 && batch.size() < kMostInBatch) {
    std::vector<std::pair<SizeClass*, Line::iterator>> offers;
    for (auto& [number, each] : classes_) {
      if (const auto best = bestIn(each.waiting, longest); best != each.waiting.end())
        offers.emplace_back(&each, best);
    }
    if (offers.empty()) break;
    // A key that has never run goes before any share.
    const auto [turn, next] = std::ranges::min(offers, {}, [this](const auto& offer) {
      const Waiting& waiting = offer.second->second;
      const u64 key = waiting.trial.key();
      const double spent = offer.first->secondsSpent + expectedSeconds(key, waiting.elements);
      return std::pair(paces_.contains(key), spent / std::sqrt(kLeastWorth + worthOf(waiting)));
    });
    auto [trial, elements] = std::move(turn->waiting.extract(next).mapped());
    const double expected = expectedSeconds(trial.key(), elements);
    seconds -= expected;
    turn->secondsSpent += expected;
    paces_.try_emplace(trial.key());
    for (const Trait& trait : trial.traits) traitsTaken_.insert(trait.hash);
    batch.push_back(std::move(trial));
  }
  return batch;
}

void Queue::noteRun(const TrialRun& run) {
  const u64 elements = run.trial.concrete.elements();
  classes_[classOf(elements)].secondsSpent += run.seconds - expectedSeconds(run.trial.key(), elements);
  if (Pace& pace = paces_[run.trial.key()]; elements >= pace.elements) pace = {elements, run.seconds};
}

}  // namespace npusan::op
