#include "host_analyzer/replay/deadlocks.h"

namespace npusan {
namespace {

constexpr size_t kLongestChainShown = 8;

// A core's queue whose head cannot start, or with kPolling the core's polling loop.
using Blocked = std::pair<u32, u32>;
constexpr u32 kPolling = kQueues;

struct Wait {
  Actor actor;
  std::string awaited;            // completes "waits for ..."
  std::string why;                // that does not come
  std::optional<Blocked> behind;  // what holds up the instruction that would release it
  std::optional<Actor> related;   // that instruction, or the last one like it
  std::string relation;
  std::string fix;
  bool drains = false;  // a barrier, which is never the cause
};

class Explainer {
 public:
  Explainer(const LaunchState& launch, const LiveCores& cores, const std::vector<bool>& started)
      : launch_(launch), scene_(launch.scene), cores_(cores), started_(started) {
    for (const auto& [index, core] : cores) {
      for (u32 queue = 0; queue < kQueues; ++queue) {
        if (const Operation* head = headOf(index, queue))
          waits_.emplace(Blocked{index, queue}, explain(*head));
      }
      if (polls(index)) waits_.emplace(Blocked{index, kPolling}, explainPolling(index));
    }
  }

  void report() const {
    // The longest chain that leads to each cause, from the cause outwards.
    std::map<Blocked, std::vector<Blocked>> chains;
    for (const auto& [start, wait] : waits_) {
      std::vector<Blocked> chain = chainFrom(start);
      std::vector<Blocked>& longest = chains[chain.front()];
      if (chain.size() > longest.size()) longest = std::move(chain);
    }
    for (const auto& [cause, chain] : chains) {
      scene_.verdict.add({Kind::Deadlock, waits_.at(cause).actor.stack}, [&] { return describe(chain); });
    }
  }

 private:
  const Operation* headOf(u32 core, u32 queue) const {
    const auto* waiting = cores_.at(core)->queue(queue);
    return waiting != nullptr && !waiting->empty() ? &waiting->front().operation : nullptr;
  }

  bool polls(u32 core) const {
    return !cores_.at(core)->returned() && headOf(core, queueOf(Pipe::S)) == nullptr;
  }

  // What keeps a core from issuing more, if anything does.
  std::optional<Blocked> stallOf(u32 core) const {
    if (!cores_.contains(core)) return std::nullopt;
    if (headOf(core, queueOf(Pipe::S)) != nullptr) return Blocked{core, queueOf(Pipe::S)};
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

  static void noteHeldUp(Wait& wait, const Operation& release) {
    wait.behind = {release.actor.core, release.actor.queue()};
    wait.related = release.actor;
    wait.relation = "held-up release";
    wait.why = "the instruction that would release it is queued behind another wait";
    wait.fix = "issue the release before the wait that holds it up";
  }

  Wait explain(const Operation& head) const {
    if (const auto* wait = std::get_if<WaitFlag>(&head.record))
      return explainFlag(head.actor, {wait->from, wait->to, wait->id});
    if (const auto* wait = std::get_if<HardwareFlag>(&head.record))
      return explainFlag(head.actor, {wait->from, wait->to, wait->id});
    if (const auto* wait = std::get_if<CrossCoreWait>(&head.record)) return explainSignal(head.actor, *wait);
    if (const auto* lock = std::get_if<BufferLock>(&head.record)) {
      Wait wait{head.actor, fmt::format("buffer id {}", lock->id), "it is never released"};
      const auto releases = [&](const BufferLock& other) { return other.release && other.id == lock->id; };
      if (const Operation* release = findQueued<BufferLock>(head.actor.core, releases))
        noteHeldUp(wait, *release);
      return wait;
    }
    for (u32 queue = kQueues - 1; queue > 0; --queue) {
      if (headOf(head.actor.core, queue) == nullptr) continue;
      return {.actor = head.actor,
              .awaited = "all pipes to drain",
              .behind = Blocked{head.actor.core, queue},
              .drains = true};
    }
    return {head.actor, "the other cores of a software synchronisation", "they never join it"};
  }

  Wait explainFlag(const Actor& actor, FlagName name) const {
    Wait wait{actor, "the flag from " + name.text()};
    const auto sets = [&](const SetFlag& set) {
      return FlagName{set.from, set.to, set.id}.index() == name.index();
    };
    if (const Operation* set = findQueued<SetFlag>(actor.core, sets)) {
      noteHeldUp(wait, *set);
      return wait;
    }
    const Actor* last = cores_.at(actor.core)->flags().lastSetOf(name);
    wait.why = last != nullptr ? "earlier waits have used up every set" : "nothing has set it";
    if (last != nullptr) wait.related = *last;
    wait.relation = "last set";
    wait.fix =
        fmt::format("set_flag(PIPE_{}, PIPE_{}, EVENT_ID{}) must run once for each wait, on every path",
                    nameOf(name.from), nameOf(name.to), name.id);
    return wait;
  }

  Wait explainSignal(const Actor& actor, const CrossCoreWait& awaited) const {
    Wait wait{actor, fmt::format("cross-core flag {}", awaited.id), "no core has a signal left for it"};
    wait.fix = "signal once for each wait, from every core that the mode names";
    const LaunchShape& shape = scene_.shape;
    std::vector<u32> senders;
    if (const auto round = launch_.crossCore.unfinishedRoundFor(actor.core, awaited)) {
      senders = {round->missingCore};
      wait.related = round->signalled;
      wait.relation = "signal";
      wait.why = fmt::format("{} has not signalled", scene_.nameOfCore(round->missingCore));
      if (!started_[round->missingCore]) {
        wait.why =
            fmt::format("{} cannot start until a running block ends", scene_.nameOfCore(round->missingCore));
        wait.fix = fmt::format("launch at most {} blocks, which is what the {} runs at once",
                               scene_.soc.residentBlocks(shape), scene_.soc.name);
      }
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
    Wait wait{cores_.at(core)->lastGmRead(), "GM to change in a polling loop",
              "no core can write GM any more"};
    wait.actor.core = core;
    wait.fix = "make sure that the awaited value is written, by a core that runs at the same time";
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
          return std::pair(waits_.at(stuck).drains, stuck);
        });
        std::rotate(cycle, std::next(cause), chain.end());
        break;
      }
      chain.push_back(*next);
    }
    std::ranges::reverse(chain);
    return chain;
  }

  std::string placeOf(const Wait& wait) const {
    const std::string core = scene_.nameOfCore(wait.actor.core);
    return wait.actor.queue() == queueOf(Pipe::S) ? core
                                                  : fmt::format("{} of {}", nameOf(wait.actor.pipe), core);
  }

  Finding describe(std::span<const Blocked> chain) const {
    const Wait& cause = waits_.at(chain.front());
    Finding finding = scene_.finding(
        Kind::Deadlock, fmt::format("{} waits forever for {}: {}", placeOf(cause), cause.awaited, cause.why),
        {});
    if (cause.behind)
      finding.message += fmt::format(", and {} waits in turn", placeOf(waits_.at(*cause.behind)));
    finding.fix = cause.fix;
    for (const Blocked& stuck : chain.first(std::min(chain.size(), kLongestChainShown))) {
      const Wait& wait = waits_.at(stuck);
      finding.sites.push_back(scene_.siteOf(wait.actor, "wait"));
      if (wait.related) finding.sites.push_back(scene_.siteOf(*wait.related, wait.relation));
      if (&wait != &cause)
        finding.message += fmt::format("; behind it, {} waits for {}", placeOf(wait), wait.awaited);
    }
    return finding;
  }

  const LaunchState& launch_;
  const Scene& scene_;
  const LiveCores& cores_;
  const std::vector<bool>& started_;
  std::map<Blocked, Wait> waits_;
};

}  // namespace

void reportDeadlocks(const LaunchState& launch, const LiveCores& cores, const std::vector<bool>& started) {
  Explainer(launch, cores, started).report();
}

}  // namespace npusan
