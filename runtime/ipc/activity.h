// Whether anyone could still end a wait. Host code is out of the model's sight, so this asks the system.
#pragma once

#include <sys/types.h>

#include <chrono>

#include "recorder/base/reflection.h"

namespace npusan::model {

using SteadyClock = std::chrono::steady_clock;

struct ProcessState {
  bool alive = false;
  u64 threads = 0;
  std::chrono::duration<double> cpuTime{};
};
ProcessState stateOf(pid_t process);

// A thread that only sleeps goes on by itself, so it does not count as blocked.
bool otherThreadsAreBlocked();

std::chrono::duration<double> idleLimit();

// Notices when this process and its partners have all been idle for the time allowed.
class IdleWatch {
 public:
  bool expired();

  // The current thread has asked in vain whether work is done. A loop that does little else counts as idle.
  static void noteQuery();
  // All that it has computed since then went on a wait that has timed out.
  static void noteTimeOut();

 private:
  SteadyClock::time_point since_ = SteadyClock::now();
  std::chrono::duration<double> cpuTime_ = cpuTimeOfJob();

  static std::chrono::duration<double> cpuTimeOfJob();
};

}  // namespace npusan::model
