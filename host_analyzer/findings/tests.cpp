#include "host_analyzer/findings/tests.h"

#include <algorithm>

#include "recorder/dump/test_notice.h"

namespace npusan {

void TestTally::bringToBack(TestId test) {
  const auto known = std::find_if(counts_.rbegin(), counts_.rend(),
                                  [test](const auto& entry) { return entry.first == test; });
  if (known == counts_.rend()) {
    counts_.emplace_back(test, 0);
  } else {
    std::swap(*known, counts_.back());
  }
}

void TestTally::add(const TestTally& other) {
  for (const auto& [test, occurrences] : other.counts_) add(test, occurrences);
}

void TestTally::remove(TestId test, u64 occurrences) {
  bringToBack(test);
  counts_.back().second -= std::min(counts_.back().second, occurrences);
}

u64 TestTally::countOf(TestId test) const {
  const auto known = std::ranges::find(counts_, test, &std::pair<TestId, u64>::first);
  return known != counts_.end() ? known->second : 0;
}

std::vector<TestId> TestNames::within(std::string_view name) const {
  std::vector<TestId> ids;
  if (const auto known = ids_.find(name); known != ids_.end()) ids.push_back(known->second);
  const std::string start = std::string(name).append(kInsideTest);
  for (auto inner = ids_.lower_bound(start); inner != ids_.end() && inner->first.starts_with(start); ++inner)
    ids.push_back(inner->second);
  return ids;
}

TestId TestNames::intern(std::string_view name, bool commandLine) {
  const auto [entry, added] = ids_.try_emplace(std::string(name), names_.size());
  if (added) names_.emplace_back(entry->first);
  anyNamed_ |= !commandLine;
  return entry->second;
}

std::vector<std::string_view> TestNames::of(const TestTally& tally) const {
  std::vector<std::string_view> names;
  if (!anyNamed_ && ids_.size() == 1) return names;
  for (const auto& [test, occurrences] : tally.counts_) {
    if (test != kNoTest && occurrences > 0) names.push_back(names_[test]);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace npusan
