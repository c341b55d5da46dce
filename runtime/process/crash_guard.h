#pragma once

#include <array>
#include <csignal>

#include "runtime/recording/channel.h"

namespace npusan::model {

// While one exists, a signal that is about to end the process first sends what the running kernel has
// recorded. It never does so from the middle of a drain, so what is sent is the start of what happened, once
// and in order.
class CrashGuard {
 public:
  explicit CrashGuard(Channel& channel);
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard();

  // Between two chunks: acts on a request to end that came at a bad time.
  static void deliverPostponed();

  // If this thread is in a kernel, and not in a drain, sends the kernel's records and returns true.
  static bool rescueFromKernel();

 private:
  static constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGINT, SIGTERM};

  static void handle(int signal);
  void restoreHandlers();

  Channel* channel_;
  std::array<struct sigaction, kSignals.size()> previous_{};
  stack_t previousStack_{};
};

}  // namespace npusan::model
