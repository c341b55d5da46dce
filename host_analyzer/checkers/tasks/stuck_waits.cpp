#include "host_analyzer/checkers/tasks/stuck_waits.h"

#include <fmt/ranges.h>

#include "host_analyzer/checkers/pools.h"

namespace npusan {

void StuckWaits::add(const Stuck& stuck, StackId stack, Party party, Lane lane) {
  waits_.push_back({stuck, std::string(stuck.call), stack, party, lane});
  waits_.back().record.call = {};
  stuckParties_.insert(party);
  stuckLanes_.insert(lane);
  if (stuck.notify.turn != 0) signallers_.try_emplace(keyOf(stuck.notify));
}

void StuckWaits::noteSignal(const NotifyUse& notify, Lane lane) {
  if (const auto entry = signallers_.find(keyOf(notify)); entry != signallers_.end()) entry->second = lane;
}

std::pair<StuckWaits::Judgement, std::string> StuckWaits::judgeNotify(const Wait& wait) const {
  const Stuck& stuck = wait.record;
  const std::string waiter = fmt::format("{} on stream {} waits for ", wait.call, stuck.stream);
  if (stuck.notify.turn == 0) return {Judgement::Deadlock, waiter + "an event that is not recorded"};
  const std::string what = fmt::format("{}notify {}", waiter, stuck.notify.id);
  const std::optional<Lane> signaller = signallers_.at(keyOf(stuck.notify));
  if (!signaller) return {Judgement::Deadlock, what + ", which nothing records"};
  if (stuckLanes_.contains(*signaller)) return {Judgement::BehindAnother, what};
  if (stuck.cause == StuckCause::Idle) return {Judgement::Slow, what};
  return {Judgement::Deadlock, what + ", which is recorded only after the host has waited for it"};
}

std::pair<StuckWaits::Judgement, std::string> StuckWaits::judgeRanks(const Wait& wait,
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
  const std::string what = fmt::format("{} on rank {} of {} waits for {}", wait.call, stuck.rank, group.name,
                                       describeRanks(never.empty() ? stuck.absentRanks : never));
  if (group.outOfStep) return {Judgement::Consequence, what};
  if (never.empty()) return {blocked ? Judgement::BehindAnother : Judgement::Slow, what};
  const char* ending = never.size() == 1 ? "s" : "";
  return {Judgement::Deadlock, stuck.cause == StuckCause::Left
                                   ? fmt::format("{}, which end{} without the matching call", what, ending)
                                   : fmt::format("{}, which never make{} the matching call", what, ending)};
}

void StuckWaits::report(Verdict& verdict, Collectives& collectives) const {
  const auto deadlock = [](std::string message, std::vector<FindingSite> sites) {
    return Finding{.kind = Kind::Deadlock,
                   .message = std::move(message),
                   .sites = std::move(sites),
                   .fix = "give each wait its partner, and queue them in an order in which they can meet"};
  };
  bool explained = false;
  std::vector<std::string> cycle;
  std::vector<FindingSite> cycleSites;
  for (const Wait& wait : waits_) {
    const auto [judgement, what] =
        wait.record.group == 0 ? judgeNotify(wait) : judgeRanks(wait, collectives.group(wait.record.group));
    const FindingSite site = hostSite("wait", wait.call, wait.stack);
    explained |= judgement != Judgement::BehindAnother;
    if (judgement == Judgement::Deadlock) {
      verdict.add({Kind::Deadlock, wait.stack}, [&] { return deadlock(what, {site}); });
    } else if (judgement == Judgement::Consequence) {
      verdict.noteGap("ranks that disagree on a collective got stuck, and what follows was not checked");
    } else if (judgement == Judgement::Slow) {
      verdict.noteGap(what + ", and was given up when nothing had happened for a while; raise --idle-limit");
    } else if (constexpr size_t kListed = 4;
               judgement == Judgement::BehindAnother && cycle.size() < kListed) {
      cycle.push_back(what);
      cycleSites.push_back(site);
    }
  }
  if (explained || cycle.empty()) return;
  verdict.add({Kind::Deadlock, cycleSites.front().stack, cycleSites.back().stack}, [&] {
    return deadlock(fmt::format("these wait for each other: {}", fmt::join(cycle, "; ")), cycleSites);
  });
}

}  // namespace npusan
