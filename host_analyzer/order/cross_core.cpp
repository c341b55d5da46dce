#include "host_analyzer/order/cross_core.h"
#include "host_analyzer/findings/diagnostics/flags.h"

namespace npusan {
namespace {

// Soft SyncAll acts as a round on a counter of its own.
constexpr u32 kSyncAllCounter = 255;

}  // namespace

template <class Fault, class... Facts>
void CrossCore::reportMisuse(const Actor& sender, const Facts&... facts) const {
  // The Matmul API's server answers one vector core with a signal that reaches both, and the other never
  // waits for it.
  const bool serves = !mailboxes_.empty() && context_->shape.kindOf(sender.core) == CoreKind::Cube;
  if (serves && context_->verdict.stacks.top(sender.stack).is(FrameRole::Server)) return;
  context_->report(sender, [&] { return Fault{context_->siteOf(sender, "signal"), facts...}; });
}

void CrossCore::signal(const Actor& actor, const CrossCoreSignal& signal, const Clock& done) {
  const CrossCoreRoute route = routeOf(context_->shape, actor.core, signal);
  if (signal.mode != CrossCoreMode::IntraBlock && !signal.byStore &&
      queueOf(signal.pipe) == queueOf(Pipe::S)) {
    reportMisuse<fault::SignalFromScalarPipe>(actor, signal.pipe);
  }
  send(actor, route, done);
}

void CrossCore::send(const Actor& actor, const CrossCoreRoute& route, const Clock& done) {
  if (!firstBarrier_ && route.senders.size() > route.senders.perGroup) firstBarrier_ = actor;
  Rounds& rounds = rounds_[route.key];
  rounds.route = route;
  rounds.bySender[actor.core].push_back({done, actor});
  if (rounds.bySender.size() < route.senders.size()) return;
  SharedEpochs::Builder joined;
  for (auto sender = rounds.bySender.begin(); sender != rounds.bySender.end();) {
    joined.add(sender->second.front().done);
    sender->second.pop_front();
    sender = sender->second.empty() ? rounds.bySender.erase(sender) : std::next(sender);
  }
  const Arrival arrival{joined.build(), actor};
  for (u32 i = 0; i < route.receivers.size(); ++i) deliver(route.receivers[i], route.counter, arrival);
}

// In some schedule the counter overflows, unless the k-th arrival comes after wait k - 15.
void CrossCore::deliver(u32 core, u32 id, const Arrival& arrival) {
  Counter& counter = counters_[{core, id}];
  counter.arrivals.push_back(arrival);
  woken_.push_back(core);
  if (++counter.arrived <= kCounterLimit || counter.overflowed) return;
  if (!counter.waits.empty()) {
    const Moment wait = counter.waits.front();
    counter.waits.pop_front();
    if (arrival.done.of(core)[wait.queue] >= wait.epoch) return;
  }
  counter.overflowed = true;
  reportMisuse<fault::CounterOverflow>(arrival.sender, context_->nameOfCore(core), id % kCrossCoreIds,
                                       kCounterLimit);
}

bool CrossCore::tryTake(const Actor& actor, u32 id, Clock& known) {
  Counter& counter = counters_[{actor.core, id}];
  if (counter.arrivals.empty()) return false;
  known.learn(counter.arrivals.front().done);
  counter.arrivals.pop_front();
  if (!counter.overflowed)
    counter.waits.push_back({actor.core, actor.pipe == Pipe::S ? kIssueSlot : actor.queue(), actor.epoch});
  return true;
}

bool CrossCore::tryWait(const Actor& actor, const CrossCoreWait& wait, Clock& known) {
  return tryTake(actor, counterOf(context_->shape, actor.core, wait), known);
}

CrossCoreRoute CrossCore::routeOfSyncAll(const SoftSync& sync) const {
  const LaunchShape& shape = context_->shape;
  const CoreSet everyone{shape.coreAt(0, CoreKind::Vector), shape.blocks, shape.vectorsPerBlock,
                         shape.groupSize()};
  CrossCoreRoute route{everyone, everyone, kSyncAllCounter, ~u64{static_cast<u32>(sync.cores)}};
  if (sync.cores > 0 && static_cast<u32>(sync.cores) < everyone.size())
    route.senders.limit = route.receivers.limit = sync.cores;
  return route;
}

void CrossCore::enter(const Actor& actor, const SoftSync& sync, const Clock& done) {
  if (sync.kind == SoftSyncKind::SyncAll) send(actor, routeOfSyncAll(sync), done);
  if (sync.kind != SoftSyncKind::IbSet) return;
  const std::pair slot(sync.cores, sync.event);
  slots_[slot].push_back(done.publish());
  for (const u32 waiter : std::exchange(slotWaiters_[slot], {})) woken_.push_back(waiter);
}

bool CrossCore::tryLeave(const Actor& actor, const SoftSync& sync, Clock& known) {
  if (sync.kind == SoftSyncKind::SyncAll) return tryTake(actor, kSyncAllCounter, known);
  if (sync.kind == SoftSyncKind::IbSet) return true;
  const std::pair slot(sync.cores, sync.event);
  std::deque<SharedEpochs>& sets = slots_[slot];
  if (sets.empty()) {
    slotWaiters_[slot].push_back(actor.core);
    return false;
  }
  known.learn(sets.front());
  sets.pop_front();
  return true;
}

void CrossCore::pass(const MessageMark& mark, const Clock& done, Clock& known) {
  SharedEpochs& mailbox = mailboxes_[{mark.address, mark.id}];
  if (mark.receive) {
    known.learn(mailbox);
  } else {
    mailbox.join(done.publish());
  }
}

void CrossCore::finish() const {
  for (const auto& [key, counter] : counters_) {
    if (counter.arrivals.empty() || counter.overflowed || key.second == kSyncAllCounter) continue;
    reportMisuse<fault::SignalsLeft>(counter.arrivals.back().sender, context_->nameOfCore(key.first),
                                     key.second % kCrossCoreIds, counter.arrivals.size());
  }
  for (const auto& [key, rounds] : rounds_) {
    if (rounds.bySender.empty() || rounds.route.counter == kSyncAllCounter) continue;
    reportMisuse<fault::UnfinishedRound>(rounds.bySender.begin()->second.back().sender,
                                         rounds.route.counter % kCrossCoreIds, rounds.bySender.size(),
                                         rounds.route.senders.size());
  }
}

std::optional<CrossCore::Unfinished> CrossCore::unfinishedRoundFor(u32 core,
                                                                   const CrossCoreWait& wait) const {
  for (const auto& [key, rounds] : rounds_) {
    const CrossCoreRoute& route = rounds.route;
    if (rounds.bySender.empty() || route.counter != counterOf(context_->shape, core, wait) ||
        !route.receivers.contains(core))
      continue;
    for (u32 i = 0; i < route.senders.size(); ++i) {
      if (!rounds.bySender.contains(route.senders[i]))
        return {{rounds.bySender.begin()->second.front().sender, route.senders[i]}};
    }
  }
  return std::nullopt;
}

}  // namespace npusan
