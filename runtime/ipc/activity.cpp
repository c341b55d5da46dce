#include "runtime/ipc/activity.h"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <utility>
#include <vector>

#include "recorder/dump/messages.h"
#include "runtime/ipc/shared_file.h"
#include "runtime/recording/settings.h"

namespace npusan::model {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double kDefaultIdleSeconds = 8;
// Of one core, for each process. Waiting itself costs far less.
constexpr double kBusyShare = 0.02;
// Between two queries, this much computing is work.
constexpr Seconds kWorkBetweenQueries{1e-3};

// The CPU time of loops that only query. Guarded by the process's lock.
Seconds timeOfQueries{};

// The CPU time of the current thread since it last asked.
Seconds timeSinceLastQuery() {
  thread_local constinit Seconds lastQuery{};
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  const Seconds now = std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  return now - std::exchange(lastQuery, now);
}

}  // namespace

ProcessState stateOf(pid_t process) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line, '\0');
  std::istringstream afterName(line.substr(line.rfind(')') + 1));
  const std::vector<std::string> fields{std::istream_iterator<std::string>(afterName), {}};
  enum : u8 { kState = 0, kUserTicks = 11, kSystemTicks = 12, kThreads = 17 };
  if (fields.size() <= kThreads) return {};
  const u64 threads = std::stoull(fields[kThreads]);
  const double ticks = std::stod(fields[kUserTicks]) + std::stod(fields[kSystemTicks]);
  // A process shows as a zombie once its first thread has ended.
  return {fields[kState] != "Z" || threads > 1, threads,
          Seconds(ticks / static_cast<double>(sysconf(_SC_CLK_TCK)))};
}

bool otherThreadsAreBlocked() {
  const auto isBlocked = [own = std::to_string(gettid())](const std::filesystem::directory_entry& thread) {
    if (thread.path().filename() == own) return true;
    // The number of its system call, or -1 in a page fault. Empty if the thread has ended.
    std::string call;
    std::ifstream(thread.path() / "syscall") >> call;
    return call != "running" && call != "-1" && call != std::to_string(SYS_clock_nanosleep) &&
           call != std::to_string(SYS_nanosleep);
  };
  std::error_code ignored;
  return std::ranges::all_of(std::filesystem::directory_iterator("/proc/self/task", ignored), isBlocked);
}

Seconds idleLimit() {
  static const Seconds kLimit(settingOr(environment::kIdleLimit, kDefaultIdleSeconds));
  return kLimit;
}

void IdleWatch::noteQuery() {
  if (const Seconds used = timeSinceLastQuery(); used < kWorkBetweenQueries) timeOfQueries += used;
}

void IdleWatch::noteTimeOut() { timeOfQueries += timeSinceLastQuery(); }

Seconds IdleWatch::cpuTimeOfJob() {
  Seconds total = stateOf(getpid()).cpuTime - timeOfQueries;
  for (const pid_t partner : SharedFile::partners()) total += stateOf(partner).cpuTime;
  return total;
}

bool IdleWatch::expired() {
  if (SteadyClock::now() - since_ < idleLimit()) return false;
  const auto processes = static_cast<double>(SharedFile::partners().size() + 1);
  const Seconds used = cpuTimeOfJob() - cpuTime_;
  *this = {};
  // The sum falls when a partner ends, which is news too.
  return std::chrono::abs(used) < idleLimit() * kBusyShare * processes;
}

}  // namespace npusan::model
