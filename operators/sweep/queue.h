// The cases that wait for a launch. Small and large ones get equal shares of the time.
#pragma once

#include "operators/search/explorer.h"
#include "operators/sweep/runs.h"

namespace npusan::op {

class Queue {
 public:
  void add(Trial trial, Novelty novelty);
  std::vector<KernelChoice> choices() const;
  size_t size() const;
  void dropIf(const std::function<bool(const Trial&)>& unwanted);

  // Cases for about `seconds`, of which none is expected to take more than `longest`. Empty if there is none.
  std::vector<Trial> take(double seconds, double longest);
  void noteRun(const TrialRun& run);

 private:
  struct SizeClass {
    std::multimap<std::pair<Novelty, u64>, Trial> waiting;
    double secondsSpent = 0;
  };

  struct Pace {
    u64 elements = 0;  // of the largest case that has run
    double seconds = 0;
  };

  bool isSafeStep(const Trial& trial) const;
  double expectedSeconds(const Trial& trial) const;

  std::map<u32, SizeClass> classes_;
  std::map<u64, Pace> paces_;  // by tiling key
};

}  // namespace npusan::op
