// The host's own loads and stores are not recorded. But until the host has waited for a queued copy, it
// cannot know that the copy has written its pinned destination. So those pages are closed, and a fault on one
// is a race.
#pragma once

#include <csignal>
#include <map>

#include "runtime/recording/recording.h"

namespace npusan::model {

class PageGuards {
 public:
  explicit PageGuards(Recording& recording) : recording_(&recording) {}

  static u64 pageBytes();

  // Closes the pages that lie wholly in the range. A system call would fail on them, so they must hold
  // nothing else.
  void close(u64 begin, u64 end, const char* call, const HostStack& stack);
  // Opens each stretch of pages that meets the range.
  void open(const void* start, u64 size) {
    openBetween(std::bit_cast<u64>(start), std::bit_cast<u64>(start) + size);
  }
  void openAll();

  // How often all have been opened.
  u64 round() const { return round_; }

 private:
  struct Guard {
    u64 end;
    const char* call;
    HostStack stack;
  };

  static void handle(int signal, siginfo_t* fault, void* context);
  void openBetween(u64 begin, u64 end);
  void report(u64 address);

  Recording* recording_;
  std::map<u64, Guard> guards_;  // by their start
  u64 round_ = 0;
};

}  // namespace npusan::model
