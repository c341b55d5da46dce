// Tells the races that lack a flag or barrier of their own from those that another's cure would order too.
#pragma once

#include <map>

#include "host_analyzer/findings/verdict.h"
#include "host_analyzer/order/clock.h"

namespace npusan {

class RaceRoots {
 public:
  // At each occurrence. The two accesses are in program order, and the one at `now` has just started.
  void noteInsideCore(const FindingKey& key, const MissingSync& missing, Moment first, Moment second,
                      Epoch now, CoreClocks& clocks);
  void noteBetweenCores(const FindingKey& key) { causes_[key].betweenCores = true; }
  // Gives the findings their causes.
  void finish(Verdict& verdict);

 private:
  struct Occurrence {
    FindingKey key;
    MissingSync missing;
    Moment first;
    Moment second;
    // What is complete before each one's queue goes on.
    CoreEpochs behindFirst;
    CoreEpochs behindSecond;

    bool cureOrders(const Occurrence& other) const;
  };
  struct Core {
    Epoch now = 0;
    std::vector<Occurrence> unsettled;  // of the instruction at `now`
    std::vector<Occurrence> roots;      // the latest first
  };

  void settle(Core& core);

  std::map<u32, Core> cores_;
  std::map<FindingKey, RaceCauses> causes_;
};

}  // namespace npusan
