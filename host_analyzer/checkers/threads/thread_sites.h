// The instructions that threads access memory with, numbered so that the shadow needs only a word for each.
#pragma once

#include <map>
#include <vector>

#include "host_analyzer/base/actor.h"
#include "host_analyzer/base/mode.h"

namespace npusan {

// Marked accesses are atomics and flags. A plain store that comes first after a fence may be a flag too, so
// it conflicts with no marked access.
enum class Marking : u8 { Plain, AfterFence, Marked };

struct ThreadSite {
  Actor actor;  // without its core, epoch and thread
  Dim3 threads;
  Mode mode;
  Marking marking;

  bool conflictsWith(const ThreadSite& other) const {
    const auto [less, more] = std::minmax(marking, other.marking);
    return (mode != Mode::Read || other.mode != Mode::Read) &&
           (less == Marking::Plain || more != Marking::Marked);
  }
  Actor actorOf(u32 core, Epoch epoch, u32 thread) const {
    Actor named = actor;
    named.core = core;
    named.epoch = epoch;
    named.party = ThreadParty::ofThread(threads.placeOf(thread));
    return named;
  }
};

class ThreadSites {
 public:
  u32 numberOf(const ThreadSite& site) {
    const auto [known, added] = numbers_.try_emplace(
        {site.actor.stack, site.actor.opcode, site.mode, site.marking, site.threads.x, site.threads.y},
        sites_.size());
    if (added) sites_.push_back(site);
    return known->second;
  }
  const ThreadSite& operator[](u32 number) const { return sites_[number]; }

 private:
  std::vector<ThreadSite> sites_;
  std::map<std::tuple<StackId, u16, Mode, Marking, u32, u32>, u32> numbers_;
};

}  // namespace npusan
