// The tests of a suite, and which of them the occurrences of a finding came from.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

using TestId = u32;
constexpr TestId kNoTest = 0;

class TestTally {
 public:
  void add(TestId test, u64 occurrences) {
    if (counts_.empty() || counts_.back().first != test) bringToBack(test);
    counts_.back().second += occurrences;
  }
  void add(const TestTally& other);
  void remove(TestId test, u64 occurrences);

  u64 countOf(TestId test) const;
  // Of the occurrence that was added last.
  TestId latest() const { return counts_.empty() ? kNoTest : counts_.back().first; }

 private:
  friend class TestNames;

  void bringToBack(TestId test);

  std::vector<std::pair<TestId, u64>> counts_;
};

class TestNames {
 public:
  TestId intern(std::string_view name, bool commandLine);
  // That test, and those that programs inside it have named.
  std::vector<TestId> within(std::string_view name) const;
  // Sorted, since the processes of a suite come in any order. A command line that tells nothing apart is left
  // out.
  std::vector<std::string_view> of(const TestTally& tally) const;

 private:
  std::map<std::string, TestId, std::less<>> ids_;
  std::vector<std::string_view> names_{1};
  bool anyNamed_ = false;
};

}  // namespace npusan
