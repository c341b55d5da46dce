// Stacks of host code that npusan-cc did not instrument. Each return address becomes a site of its own, which
// is sent like those of the compiler, so that a dump needs no program file.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "runtime/recording/channel.h"
#include "runtime/recording/loaded_objects.h"

struct backtrace_state;

namespace npusan::model {

class Unwinder {
 public:
  explicit Unwinder(Channel& channel) : channel_(&channel) {}

  // Adds the current thread's frames that lie below this stack address, but for the runtime's and the C
  // library's.
  void addFramesBelow(u64 limit, HostStack& stack);

 private:
  static constexpr u32 kNoSite = 0;

  u32 siteOf(u64 pc);
  backtrace_state* symbolsFor(const LoadedObject& object);

  Channel* channel_;
  std::deque<std::string> tables_;  // the channel keeps views of them
  // These hold until a library is unloaded.
  u64 unloaded_ = 0;
  std::unordered_map<u64, u32> sites_;
  backtrace_state* symbols_ = nullptr;
  std::set<u64> objectsInSymbols_;
};

}  // namespace npusan::model
