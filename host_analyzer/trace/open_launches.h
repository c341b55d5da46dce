// The launches of one process that have begun and not ended, and what a reader keeps for each.
#pragma once

#include <map>

#include "recorder/dump/messages.h"

namespace npusan {

// Each call throws MalformedData if its chunk does not fit those before it. A State never moves.
template <class State>
class OpenLaunches {
 public:
  template <class... Arguments>
  State& open(const LaunchBegin& begin, Arguments&&... arguments) {
    if (!begin.shape.valid()) throw MalformedData("a launch has no cores, or more than the limit");
    const auto [entry, added] = open_.try_emplace(begin.launch, std::forward<Arguments>(arguments)...);
    if (!added) throw MalformedData("a launch begins before another with its number has ended");
    return entry->second;
  }

  State& at(LaunchNumber launch) {
    const auto entry = open_.find(launch);
    if (entry == open_.end()) throw MalformedData("a kernel's records lie outside any launch");
    return entry->second;
  }

  void close(LaunchNumber launch) { open_.erase(launch); }

  bool empty() const { return open_.empty(); }
  std::map<LaunchNumber, State>& all() { return open_; }
  const std::map<LaunchNumber, State>& all() const { return open_; }

 private:
  std::map<LaunchNumber, State> open_;
};

}  // namespace npusan
