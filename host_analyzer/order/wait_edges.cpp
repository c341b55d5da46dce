#include "host_analyzer/order/wait_edges.h"

namespace npusan {
namespace {

WaitEdges::Senders sentBy(std::vector<WaitEdges::Mark> marks) {
  return std::make_shared<const std::vector<WaitEdges::Mark>>(std::move(marks));
}

}  // namespace

void WaitEdges::add(const WalkedInstruction& instruction, Mark mark) {
  const Issued issued{instruction.actor.core, mark};
  cores_[issued.core].last[instruction.actor.queue()] = mark;
  if (!instruction.synchronises) return;
  if (const auto* set = instruction.as<SetFlag>()) {
    flag(issued, false, set->from, set->to, set->id);
  } else if (const auto* awaited = instruction.as<WaitFlag>()) {
    flag(issued, true, awaited->from, awaited->to, awaited->id);
  } else if (const auto* hardware = instruction.as<HardwareFlag>()) {
    if (!hardware->isVirtual) flag(issued, hardware->wait, hardware->from, hardware->to, hardware->id);
  } else if (const auto* buffer = instruction.as<BufferLock>()) {
    lock(issued, *buffer);
  } else if (const auto* sent = instruction.as<CrossCoreSignal>()) {
    send(issued, Medium::Counter, routeOf(shape_, issued.core, *sent));
  } else if (const auto* counted = instruction.as<CrossCoreWait>()) {
    wait({Medium::Counter, issued.core, counterOf(shape_, issued.core, *counted)}, mark);
  } else if (const auto* sync = instruction.as<SoftSync>()) {
    softSync(issued, *sync);
  } else if (const auto* mail = instruction.as<MessageMark>()) {
    message(issued, *mail);
  }
}

void WaitEdges::flag(Issued issued, bool waits, Pipe from, Pipe to, u8 id) {
  const u32 index = (queueOf(from) * kQueues + queueOf(to)) * kEventIds + id % kEventIds;
  if (waits) {
    wait({Medium::Flag, issued.core, index}, issued.mark);
  } else {
    signal({Medium::Flag, issued.core, index}, sentBy({issued.mark}));
  }
}

void WaitEdges::lock(Issued issued, const BufferLock& lock) {
  std::vector<Unlock>& unlocks = cores_[issued.core].unlocks[lock.id];
  if (lock.release) {
    std::erase_if(unlocks,
                  [&](const Unlock& earlier) { return !lock.nonBlocking || earlier.pipe == lock.pipe; });
    unlocks.push_back({lock.pipe, issued.mark});
    return;
  }
  std::vector<Mark> awaited;
  for (const Unlock& unlock : unlocks) {
    if (!lock.nonBlocking && unlock.pipe != lock.pipe) awaited.push_back(unlock.mark);
  }
  if (!awaited.empty()) give({sentBy(std::move(awaited)), issued.mark, "mutex"});
}

void WaitEdges::softSync(Issued issued, const SoftSync& sync) {
  bool& inside = cores_[issued.core].inSoftSync;
  inside = !inside;
  const ChannelKey slot(Medium::Slot, sync.cores, sync.event);
  if (sync.kind == SoftSyncKind::IbSet && inside) signal(slot, sentBy({issued.mark}));
  if (sync.kind == SoftSyncKind::IbWait && !inside) wait(slot, issued.mark);
  if (sync.kind != SoftSyncKind::SyncAll) return;
  if (!inside) return wait({Medium::SyncAll, issued.core, 0}, issued.mark);
  // It reaches the cores that a signal to all vector cores would, or the first of them.
  CrossCoreRoute route = routeOf(shape_, shape_.coreAt(0, CoreKind::Vector), CrossCoreSignal{});
  if (sync.cores > 0) route.senders.limit = route.receivers.limit = sync.cores;
  route.key = ~u64{static_cast<u32>(sync.cores)};
  send(issued, Medium::SyncAll, route);
}

void WaitEdges::message(Issued issued, const MessageMark& message) {
  if (!message.receive) {
    // It vouches for the work of the pipe that it names.
    const Mark work = cores_[issued.core].last[queueOf(message.pipe)].value_or(issued.mark);
    messages_[{message.address, message.id}] =
        work == issued.mark ? sentBy({work}) : sentBy({work, issued.mark});
  } else if (const auto sent = messages_.extract({message.address, message.id})) {
    give({sent.mapped(), issued.mark, "cross-core"});
  }
}

void WaitEdges::send(Issued issued, Medium medium, const CrossCoreRoute& route) {
  Rounds& rounds = rounds_[route.key];
  if (rounds.senders == 0) rounds.senders = shownAmong(route.senders).size();
  rounds.bySender[issued.core].push_back(issued.mark);
  if (rounds.bySender.size() < rounds.senders) return;
  std::vector<Mark> marks;
  for (auto& [core, waiting] : rounds.bySender) {
    marks.push_back(waiting.front());
    waiting.pop_front();
  }
  std::erase_if(rounds.bySender, [](const auto& sender) { return sender.second.empty(); });
  const Senders senders = sentBy(std::move(marks));
  for (const u32 core : shownAmong(route.receivers)) signal({medium, core, route.counter}, senders);
}

void WaitEdges::signal(const ChannelKey& key, Senders senders) {
  Channel& channel = channels_[key];
  channel.signals.push_back(std::move(senders));
  pair(channel, std::get<Medium>(key));
}

void WaitEdges::wait(const ChannelKey& key, Mark mark) {
  Channel& channel = channels_[key];
  channel.waits.push_back(mark);
  pair(channel, std::get<Medium>(key));
}

void WaitEdges::pair(Channel& channel, Medium medium) {
  if (channel.signals.empty() || channel.waits.empty()) return;
  give({channel.signals.front(), channel.waits.front(), medium == Medium::Flag ? "flag" : "cross-core"});
  channel.signals.pop_front();
  channel.waits.pop_front();
}

void WaitEdges::give(const Edge& edge) const {
  if (!lostRecords_) found_(edge);
}

std::vector<u32> WaitEdges::shownAmong(const CoreSet& cores) const {
  std::vector<u32> shown;
  for (u32 i = 0; i < cores.size(); ++i) {
    if (shown_(cores[i])) shown.push_back(cores[i]);
  }
  return shown;
}

}  // namespace npusan
