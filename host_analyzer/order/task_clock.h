// Vector clocks over the streams and host threads of a job. Each runs its tasks one after another.
#pragma once

#include <algorithm>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

// A stream or a host thread.
using Lane = u32;
// Counts a lane's tasks that touch memory, from 1.
using Tick = u64;

class TaskClock {
 public:
  Tick of(Lane lane) const {
    const auto entry = std::ranges::lower_bound(ticks_, lane, {}, &Entry::first);
    return entry != ticks_.end() && entry->first == lane ? entry->second : 0;
  }

  void raise(Lane lane, Tick tick) {
    const auto entry = std::ranges::lower_bound(ticks_, lane, {}, &Entry::first);
    if (entry != ticks_.end() && entry->first == lane) {
      entry->second = std::max(entry->second, tick);
    } else {
      ticks_.emplace(entry, lane, tick);
    }
  }

  void join(const TaskClock& other) {
    for (const auto& [lane, tick] : other.ticks_) raise(lane, tick);
  }

 private:
  using Entry = std::pair<Lane, Tick>;
  std::vector<Entry> ticks_;  // by lane
};

}  // namespace npusan
