#include "host_analyzer/replay/deadlocks.h"
#include "host_analyzer/findings/diagnostics/deadlocks.h"

namespace npusan {
namespace {

using fault::Awaited;
using fault::Obstacle;

// A core's queue whose head cannot start, or with kPolling the core's polling loop.
using Blocked = std::pair<u32, u32>;
constexpr u32 kPolling = kQueues;

struct Wait : fault::Wait {
  std::optional<Blocked> behind;  // what holds up the instruction that would release it
};

const Operation* headOf(const CoreReplay& core, u32 queue) {
  const auto* waiting = core.queue(queue);
  return waiting != nullptr && !waiting->empty() ? &waiting->front().operation : nullptr;
}

bool inPollingLoop(const CoreReplay& core) {
  return !core.returned() && headOf(core, queueOf(Pipe::S)) == nullptr && core.runningThreads() == nullptr;
}

class Explainer {
 public:
  Explainer(const LaunchState& launch, const LiveCores& cores, const std::vector<bool>& started)
      : launch_(launch), context_(launch.context), cores_(cores), started_(started) {
    for (const auto& [index, core] : cores) {
      for (u32 queue = 0; queue < kQueues; ++queue) {
        if (const Operation* head = headOf(index, queue))
          waits_.emplace(Blocked{index, queue}, explain(*head));
      }
      if (polls(index)) waits_.emplace(Blocked{index, kPolling}, explainPolling(index));
    }
  }

  std::vector<Finding*> report(std::string_view rival) const {
    // The longest chain that leads to each cause, from the cause outwards.
    std::map<Blocked, std::vector<Blocked>> chains;
    for (const auto& [start, wait] : waits_) {
      std::vector<Blocked> chain = chainFrom(start);
      std::vector<Blocked>& longest = chains[chain.front()];
      if (chain.size() > longest.size()) longest = std::move(chain);
    }
    std::vector<Finding*> findings;
    findings.reserve(chains.size());
    for (const auto& [cause, chain] : chains)
      findings.push_back(
          context_.add({Kind::Deadlock, waits_.at(cause).site.stack}, [&] { return faultOf(chain, rival); }));
    return findings;
  }

 private:
  const Operation* headOf(u32 core, u32 queue) const { return npusan::headOf(*cores_.at(core), queue); }
  bool polls(u32 core) const { return inPollingLoop(*cores_.at(core)); }

  // What keeps a core from issuing more, if anything does.
  std::optional<Blocked> stallOf(u32 core) const {
    if (!cores_.contains(core)) return std::nullopt;
    if (headOf(core, queueOf(Pipe::S)) != nullptr) return Blocked{core, queueOf(Pipe::S)};
    if (cores_.at(core)->runningThreads() != nullptr && headOf(core, queueOf(Pipe::V)) != nullptr)
      return Blocked{core, queueOf(Pipe::V)};
    return polls(core) ? std::optional(Blocked{core, kPolling}) : std::nullopt;
  }

  template <class Family, class Matches>
  const Operation* findQueued(u32 core, Matches matches) const {
    for (u32 queue = 0; queue < kQueues && cores_.contains(core); ++queue) {
      if (headOf(core, queue) == nullptr) continue;
      for (const CoreReplay::Queued& queued : *cores_.at(core)->queue(queue)) {
        const auto* record = std::get_if<Family>(&queued.operation.record);
        if (record != nullptr && matches(*record)) return &queued.operation;
      }
    }
    return nullptr;
  }

  Wait waitFor(const Actor& actor, Awaited awaited, FlagName name = {}) const {
    return {{context_.siteOf(actor, "wait"), awaited, Obstacle::NoneSent, name}};
  }

  void noteHeldUp(Wait& wait, const Operation& release) const {
    wait.behind = {release.actor.core, release.actor.queue()};
    wait.related = context_.siteOf(release.actor, "held-up release");
    wait.obstacle = Obstacle::HeldUp;
  }

  Wait explain(const Operation& head) const {
    if (const auto* wait = std::get_if<WaitFlag>(&head.record))
      return explainFlag(head.actor, {wait->from, wait->to, wait->id});
    if (const auto* wait = std::get_if<HardwareFlag>(&head.record))
      return explainFlag(head.actor, {wait->from, wait->to, wait->id});
    if (const auto* wait = std::get_if<CrossCoreWait>(&head.record)) return explainSignal(head.actor, *wait);
    if (const auto* lock = std::get_if<BufferLock>(&head.record)) {
      Wait wait = waitFor(head.actor, Awaited::Lock, {.id = lock->id});
      const auto releases = [&](const BufferLock& other) { return other.release && other.id == lock->id; };
      if (const Operation* release = findQueued<BufferLock>(head.actor.core, releases))
        noteHeldUp(wait, *release);
      return wait;
    }
    if (const ThreadReplay* threads = cores_.at(head.actor.core)->runningThreads();
        threads != nullptr && std::holds_alternative<ThreadsBegin>(head.record))
      return {threads->explain()};
    if (std::holds_alternative<Fixpipe>(head.record))
      return explainUnits<Mad>(head.actor, Awaited::FullUnits);
    if (std::holds_alternative<Mad>(head.record))
      return explainUnits<Fixpipe>(head.actor, Awaited::EmptyUnits);
    for (u32 queue = kQueues - 1; queue > 0; --queue) {
      if (headOf(head.actor.core, queue) == nullptr) continue;
      Wait wait = waitFor(head.actor, Awaited::Drain);
      wait.behind = {head.actor.core, queue};
      return wait;
    }
    return waitFor(head.actor, Awaited::SoftSync);
  }

  Wait explainFlag(const Actor& actor, FlagName name) const {
    Wait wait = waitFor(actor, Awaited::Flag, name);
    const auto sets = [&](const SetFlag& set) { return slotOf({set.from, set.to, set.id}) == slotOf(name); };
    if (const Operation* set = findQueued<SetFlag>(actor.core, sets)) {
      noteHeldUp(wait, *set);
      return wait;
    }
    if (const Actor* last = cores_.at(actor.core)->flags().lastSetOf(name)) {
      wait.obstacle = Obstacle::AllTaken;
      wait.related = context_.siteOf(*last, "last set");
    }
    return wait;
  }

  // A release that was issued later belongs to another tile, and is held up only as a consequence.
  template <class OtherSide>
  Wait explainUnits(const Actor& actor, Awaited awaited) const {
    Wait wait = waitFor(actor, awaited);
    const auto flips = [](const OtherSide& other) { return other.unitFlag == UnitFlag::Flip; };
    const Operation* release = findQueued<OtherSide>(actor.core, flips);
    if (release != nullptr && release->actor.epoch < actor.epoch) noteHeldUp(wait, *release);
    return wait;
  }

  Wait explainSignal(const Actor& actor, const CrossCoreWait& awaited) const {
    Wait wait = waitFor(actor, Awaited::Signal, {.id = awaited.id});
    const LaunchShape& shape = context_.shape;
    std::vector<u32> senders;
    if (const auto round = launch_.crossCore.unfinishedRoundFor(actor.core, awaited)) {
      senders = {round->missingCore};
      wait.related = context_.siteOf(round->signalled, "signal");
      wait.missingCore = context_.nameOfCore(round->missingCore);
      wait.obstacle = started_[round->missingCore] ? Obstacle::CoreSilent : Obstacle::CoreNotStarted;
    } else {
      for (u32 member = 0; member < shape.groupSize(); ++member)
        senders.push_back(shape.blockOf(actor.core) * shape.groupSize() + member);
    }
    for (const u32 sender : senders) {
      const auto signals = [&](const CrossCoreSignal& signal) {
        const CrossCoreRoute route = routeOf(shape, sender, signal);
        return route.counter == counterOf(shape, actor.core, awaited) && route.receivers.contains(actor.core);
      };
      if (const Operation* signal = findQueued<CrossCoreSignal>(sender, signals)) {
        noteHeldUp(wait, *signal);
        break;
      }
      const bool couldSend = senders.size() == 1 || shape.kindOf(sender) != shape.kindOf(actor.core);
      if (!wait.behind && sender != actor.core && couldSend) wait.behind = stallOf(sender);
    }
    return wait;
  }

  // Which core would write is not known. One that is stuck in a wait is the likeliest.
  Wait explainPolling(u32 core) const {
    Actor poll = cores_.at(core)->lastGmRead();
    poll.core = core;
    Wait wait = waitFor(poll, Awaited::GmChange);
    for (const auto& [other, replay] : cores_) {
      for (u32 queue = 0; queue < kQueues && !wait.behind; ++queue) {
        if (headOf(other, queue) != nullptr) wait.behind = Blocked{other, queue};
      }
      if (wait.behind) break;
    }
    return wait;
  }

  // In a cycle the cause is taken to be its first member that is no barrier.
  std::vector<Blocked> chainFrom(Blocked start) const {
    std::vector<Blocked> chain = {start};
    while (const std::optional<Blocked> next = waits_.at(chain.back()).behind) {
      if (const auto cycle = std::ranges::find(chain, *next); cycle != chain.end()) {
        const auto cause = std::ranges::min_element(cycle, chain.end(), {}, [this](Blocked stuck) {
          return std::pair(waits_.at(stuck).awaited == Awaited::Drain, stuck);
        });
        std::rotate(cycle, std::next(cause), chain.end());
        break;
      }
      chain.push_back(*next);
    }
    std::ranges::reverse(chain);
    return chain;
  }

  fault::KernelDeadlock faultOf(std::span<const Blocked> chain, std::string_view rival) const {
    fault::KernelDeadlock deadlock{.soc = context_.soc.name,
                                   .residentBlocks = context_.soc.residentBlocks(context_.shape),
                                   .rival = std::string(rival)};
    for (const Blocked& stuck : chain) deadlock.chain.push_back(waits_.at(stuck));
    if (const std::optional<Blocked> next = waits_.at(chain.front()).behind)
      deadlock.closingWait = waits_.at(*next);
    return deadlock;
  }

  const LaunchState& launch_;
  const LaunchContext& context_;
  const LiveCores& cores_;
  const std::vector<bool>& started_;
  std::map<Blocked, Wait> waits_;
};

}  // namespace

bool anyPolls(const LiveCores& cores) {
  return std::ranges::any_of(cores, [](const auto& core) {
    const ThreadReplay* threads = core.second->runningThreads();
    return threads != nullptr ? threads->spins() : inPollingLoop(*core.second);
  });
}

std::vector<Finding*> reportDeadlocks(const LaunchState& launch, const LiveCores& cores,
                                      const std::vector<bool>& started, std::string_view rival) {
  return Explainer(launch, cores, started).report(rival);
}

}  // namespace npusan
