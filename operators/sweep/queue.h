// The cases that wait for a launch. A case's worth is the new traits that it brings for its time. Small and
// large cases share the time by the worth of their best.
#pragma once

#include <unordered_set>

#include "operators/sweep/runs.h"

namespace npusan::op {

class Queue {
 public:
  void add(Trial trial);
  std::vector<KernelChoice> choices(const Subject& subject) const;
  void dropIf(const std::function<bool(const Trial&)>& unwanted);

  // Cases for about `seconds`, of which none is expected to take more than `longest`. Empty if there is none.
  std::vector<Trial> take(double seconds, double longest);
  void noteRun(const TrialRun& run);

 private:
  struct Waiting {
    Trial trial;
    u64 elements;
  };

  // By their worth when it was last worked out. Equal ones keep the order of the search.
  using Line = std::multimap<double, Waiting, std::greater<>>;

  struct SizeClass {
    Line waiting;
    double secondsSpent = 0;
  };

  struct Pace {
    u64 elements = 0;  // of the largest case that has run
    double seconds = 0;
  };

  bool isSafeStep(u64 key, u64 elements) const;
  double expectedSeconds(u64 key, u64 elements) const;
  double worthOf(const Waiting& waiting) const;
  Line::iterator bestIn(Line& line, double longest);

  std::map<u32, SizeClass> classes_;
  std::map<u64, Pace> paces_;  // by tiling key
  std::unordered_set<u64> traitsTaken_;
};

}  // namespace npusan::op
