#include "emulator/schedule/in_flight.h"

namespace npusan::model {

void InFlight::add(u32 queue, Access access, bool held) {
  if (!held && ready(access)) return run(access);
  (held ? held_ : prompt_)[queue].push_back(std::move(access));
  ++count_;
}

void InFlight::holdStore(Ticket ticket, std::span<u8> bytes) {
  if (stores_.size() == kStores) stores_.pop_front();
  stores_.push_back({ticket, bytes, {bytes.begin(), bytes.end()}});
}

bool InFlight::anyWithin(const Frontier& frontier) const {
  for (u32 queue = 0; queue < kQueues && count_ > 0; ++queue) {
    for (const Lane* lane : {&held_[queue], &prompt_[queue]}) {
      if (!lane->empty() && lane->front().ticket <= frontier.upTo[queue]) return true;
    }
  }
  return false;
}

void InFlight::finish(const Frontier& frontier) {
  while (anyWithin(frontier)) {
    releaseOne(firstNeeded(frontier));
    runPrompt();
  }
}

void InFlight::finishOlderHalf() {
  const Lane* longest = &held_.front();
  for (u32 queue = 0; queue < kQueues; ++queue) {
    for (const Lane* lane : {&held_[queue], &prompt_[queue]}) {
      if (lane->size() > longest->size()) longest = lane;
    }
  }
  if (!longest->empty()) finish(Frontier::everythingUpTo((*longest)[(longest->size() - 1) / 2].ticket));
}

// Releasing only what the oldest prompt access waits for lets the others overtake as much as they can.
Frontier InFlight::firstNeeded(const Frontier& frontier) const {
  const Access* oldest = nullptr;
  for (u32 queue = 0; queue < kQueues; ++queue) {
    const Lane& lane = prompt_[queue];
    if (lane.empty() || lane.front().ticket > frontier.upTo[queue]) continue;
    if (oldest == nullptr || lane.front().ticket < oldest->ticket) oldest = &lane.front();
  }
  return oldest != nullptr ? oldest->after : frontier;
}

// Those that may run are at the front of their lanes. Without a seed the latest of them goes first.
void InFlight::releaseOne(const Frontier& frontier) {
  Lane* chosenLane = nullptr;
  Lane::iterator chosen;
  u64 bestRank = 0;
  for (u32 queue = 0; queue < kQueues; ++queue) {
    Lane& lane = held_[queue];
    const auto end = std::ranges::partition_point(
        lane, [&](const Access& access) { return access.ticket <= frontier.upTo[queue] && ready(access); });
    if (end == lane.begin()) continue;
    const auto candidate = lane.begin() + schedule_->lastOf(end - lane.begin());
    const u64 rank = schedule_->seeded() ? schedule_->draw(~u64{0}) : candidate->ticket;
    if (rank >= bestRank) std::tie(chosenLane, chosen, bestRank) = std::tuple(&lane, candidate, rank);
  }
  run(*chosen);
  chosenLane->erase(chosen);
  --count_;
}

// In the order in which they started, so that holding one line stirs up no race between others.
void InFlight::runPrompt() {
  for (;;) {
    Lane* oldest = nullptr;
    for (Lane& lane : prompt_) {
      if (lane.empty() || !ready(lane.front())) continue;
      if (oldest == nullptr || lane.front().ticket < oldest->front().ticket) oldest = &lane;
    }
    if (oldest == nullptr) return;
    run(oldest->front());
    oldest->pop_front();
    --count_;
  }
}

void InFlight::run(const Access& access) {
  const auto first =
      std::ranges::upper_bound(stores_, access.after.upTo[queueOf(Pipe::S)], {}, &Store::ticket);
  const auto last = std::ranges::upper_bound(stores_, access.ticket, {}, &Store::ticket);
  const auto exchange = [](Store& store) { std::ranges::swap_ranges(store.bytes, store.otherBytes); };
  std::for_each(std::reverse_iterator(last), std::reverse_iterator(first), exchange);
  access.effect();
  std::for_each(first, last, exchange);
}

}  // namespace npusan::model
