#include "host_analyzer/order/task_clock.h"

namespace npusan {

SharedEpochs TaskClock::progressOf(TaskId launch) const {
  const Entry* entry = find(launch.lane);
  return entry != nullptr && entry->tick + 1 == launch.tick ? entry->next : SharedEpochs();
}

Epoch TaskClock::reachedBy(TaskId launch, u32 core, u32 queue) const {
  return knows(launch) ? ~Epoch{0} : progressOf(launch).of(core)[queue];
}

bool TaskClock::includes(const TaskClock& other) const {
  return std::ranges::all_of(other.entries_, [this](const Entry& theirs) {
    const Entry* own = find(theirs.lane);
    return own != nullptr &&
           (own->tick > theirs.tick || (own->tick == theirs.tick && own->next.includes(theirs.next)));
  });
}

void TaskClock::join(const Entry& other) {
  const auto entry = std::ranges::lower_bound(entries_, other.lane, {}, &Entry::lane);
  if (entry == entries_.end() || entry->lane != other.lane) {
    entries_.insert(entry, other);
  } else if (entry->tick < other.tick) {
    *entry = other;
  } else if (entry->tick == other.tick) {
    entry->next.join(other.next);
  }
}

Epoch Viewpoint::reachedBy(TaskId launch, u32 core, u32 queue) const {
  if (launch == task) return clock != nullptr ? clock->of(core)[queue] : 0;
  return std::max(atStart.reachedBy(launch, core, queue),
                  learnt() != nullptr ? learnt()->reachedBy(launch, core, queue) : 0);
}

bool Viewpoint::hasHeardOf(TaskId launch) const {
  const auto tells = [launch](const TaskClock& known) {
    return !SharedEpochs().includes(known.progressOf(launch));
  };
  return tells(atStart) || (learnt() != nullptr && tells(*learnt()));
}

}  // namespace npusan
