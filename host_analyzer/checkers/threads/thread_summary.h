// To other pipes and other tasks, the threads of a core are all one. This gathers the bytes that each of
// their instructions touches, so that the checks against those take a few large accesses.
#pragma once

#include <functional>
#include <vector>

#include "host_analyzer/base/actor.h"
#include "host_analyzer/base/mode.h"
#include "host_analyzer/base/region.h"

namespace npusan {

class ThreadSummary {
 public:
  struct Use {
    Actor actor;  // as it last ran
    Mode mode;
    Space space;
    i64 buffer;  // where it begins
  };

  void add(const Use& use, Range bytes);
  // It holds so many separate runs that it should be taken.
  bool full() const { return runs_ > kMostRuns; }
  // In the order in which the instructions last ran.
  void take(const std::function<void(const Use&, const Region&)>& visit);

 private:
  static constexpr size_t kMostRuns = 1U << 16U;

  struct Gathered {
    Use use;
    std::vector<Range> runs;
  };

  std::vector<Gathered> gathered_;
  size_t runs_ = 0;
};

}  // namespace npusan
