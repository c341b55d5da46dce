#include "host_analyzer/checkers/tasks/stuck_waits.h"

namespace npusan {

void StuckWaits::add(const Stuck& stuck, StackId stack, Party party, Lane lane, TestId test) {
  waits_.push_back({stuck, std::string(stuck.call), stack, party, lane, test});
  waits_.back().record.call = {};
  stuckParties_.insert(party);
  stuckLanes_.insert(lane);
  if (stuck.notify.turn != 0) signallers_.try_emplace(keyOf(stuck.notify));
}

void StuckWaits::noteSignal(const NotifyUse& notify, Lane lane) {
  if (const auto entry = signallers_.find(keyOf(notify)); entry != signallers_.end()) entry->second = lane;
}

std::pair<StuckWaits::Judgement, fault::HostWait> StuckWaits::judgeNotify(const Wait& wait) const {
  const Stuck& stuck = wait.record;
  fault::HostWait what{stuck, wait.call, wait.stack};
  const std::optional<Lane> signaller =
      stuck.notify.turn != 0 ? signallers_.at(keyOf(stuck.notify)) : std::nullopt;
  if (signaller && stuckLanes_.contains(*signaller)) return {Judgement::BehindAnother, what};
  if (signaller && stuck.cause == StuckCause::Idle) return {Judgement::Slow, what};
  what.partner = signaller ? fault::HostWait::Partner::ComesTooLate : fault::HostWait::Partner::NeverComes;
  return {Judgement::Deadlock, what};
}

std::pair<StuckWaits::Judgement, fault::HostWait> StuckWaits::judgeRanks(const Wait& wait,
                                                                         Collectives::Group& group) const {
  const Stuck& stuck = wait.record;
  const bool joining = stuck.stream == 0;
  group.neverFormed |= joining;
  std::vector<u32> never;
  bool blocked = false;
  for (const u32 rank : stuck.absentRanks) {
    const auto member = group.members.find(rank);
    if (member == group.members.end()) {
      // Its dump is missing, and with it the reason why it was late.
      if (joining || stuck.cause == StuckCause::Left) never.push_back(rank);
    } else if (!joining && stuckParties_.contains(member->second.party)) {
      blocked = true;
    } else if (!joining &&
               member->second.begun[Collectives::Series::of(stuck.op, stuck.rank, rank)] < stuck.sequence) {
      never.push_back(rank);
    }
  }
  fault::HostWait what{stuck, wait.call, wait.stack, group.name, never.empty() ? stuck.absentRanks : never};
  if (group.outOfStep) return {Judgement::Consequence, what};
  if (never.empty()) return {blocked ? Judgement::BehindAnother : Judgement::Slow, what};
  what.partner = fault::HostWait::Partner::NeverComes;
  return {Judgement::Deadlock, what};
}

void StuckWaits::report(Verdict& verdict, Collectives& collectives,
                        const std::function<bool(u32)>& cut) const {
  constexpr size_t kListedOfCycle = 4;
  bool explained = false;
  std::vector<fault::HostWait> cycle;
  for (const Wait& wait : waits_) {
    const auto [judgement, what] =
        wait.record.group == 0 ? judgeNotify(wait) : judgeRanks(wait, collectives.group(wait.record.group));
    const bool doubtful = cut(wait.party.first);
    explained |= doubtful || judgement != Judgement::BehindAnother;
    if (doubtful) {
      verdict.noteGap(describeWait(what) + ", and the run was cut short before the cause could be told");
    } else if (judgement == Judgement::Deadlock) {
      verdict.currentTest = wait.test;
      verdict.add({Kind::Deadlock, wait.stack}, [&] { return describe(fault::HostDeadlock{{what}}); });
    } else if (judgement == Judgement::Consequence) {
      verdict.noteGap("ranks that disagree on a collective got stuck, and what follows was not checked");
    } else if (judgement == Judgement::Slow) {
      verdict.noteGap(describeWait(what) +
                      ", and was given up when nothing had happened for a while; raise --idle-limit");
    } else if (cycle.size() < kListedOfCycle) {
      cycle.push_back(what);
      verdict.currentTest = wait.test;
    }
  }
  if (explained || cycle.empty()) return;
  verdict.add({Kind::Deadlock, cycle.front().stack, cycle.back().stack},
              [&] { return describe(fault::HostDeadlock{cycle}); });
}

}  // namespace npusan
