#pragma once

#include <array>
#include <csignal>
#include <functional>

namespace npusan::model {

// While one exists, a fatal signal first runs `rescue`, and then does what it would have done.
class CrashGuard {
 public:
  explicit CrashGuard(std::function<void()> rescue);
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard();

 private:
  static constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGINT, SIGTERM};

  static void handle(int signal);
  void restoreHandlers();

  std::function<void()> rescue_;
  std::array<struct sigaction, kSignals.size()> previous_{};
  stack_t previousStack_{};
};

}  // namespace npusan::model
