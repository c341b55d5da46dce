// Waits of streams and ranks that the device gave up. Whether one was a deadlock, lay behind a
// deadlock, or only took too long, is known when all records have been seen.
#pragma once

#include "host_analyzer/checkers/tasks/collectives.h"
#include "host_analyzer/order/task_clock.h"

namespace npusan {

using NotifyKey = std::tuple<u64, u64, u64>;
inline NotifyKey keyOf(const NotifyUse& use) { return {use.scope, use.id, use.turn}; }

class StuckWaits {
 public:
  void add(const Stuck& stuck, StackId stack, Party party, Lane lane, TestId test);
  // Tells of each record of a notify.
  void noteSignal(const NotifyUse& notify, Lane lane);

  // `cut` says of a process whether records that could explain its waits are missing.
  void report(Verdict& verdict, Collectives& collectives, const std::function<bool(u32)>& cut) const;

 private:
  struct Wait {
    Stuck record;  // without its `call`, which points into a chunk
    std::string call;
    StackId stack;
    Party party;
    Lane lane;
    TestId test;
  };

  enum class Judgement : u8 { Deadlock, BehindAnother, Slow, Consequence };
  // And whom it waits for.
  std::pair<Judgement, fault::HostWait> judgeNotify(const Wait& wait) const;
  std::pair<Judgement, fault::HostWait> judgeRanks(const Wait& wait, Collectives::Group& group) const;

  std::vector<Wait> waits_;
  std::set<Party> stuckParties_;
  std::set<Lane> stuckLanes_;
  std::map<NotifyKey, std::optional<Lane>> signallers_;  // of the notifies that were given up
};

}  // namespace npusan
