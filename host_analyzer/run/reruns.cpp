#include "host_analyzer/run/reruns.h"

#include <fcntl.h>

#include <csignal>

#include "recorder/dump/checksum_scope.h"
#include "recorder/dump/messages.h"

namespace npusan {
namespace {

// A race that goes wrong can keep a loop from ending.
constexpr double kLeastSeconds = 10;
constexpr double kSlowdownAllowed = 20;

double secondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Sends what is written to a descriptor nowhere, for as long as it lives.
class Silence {
 public:
  explicit Silence(int fd) : fd_(fd), original_(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
    std::fflush(nullptr);
    dup2(FileDescriptor(open("/dev/null", O_WRONLY)).get(), fd);
  }
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() { dup2(original_.get(), fd_); }

 private:
  int fd_;
  FileDescriptor original_;
};

}  // namespace

void Reruns::noteFirstRun(const Chunk& chunk) {
  if (chunk.tag != RunEnd::kTag) return;
  const int signal = std::get<RunEnd>(*decodeMessage(chunk)).signal;
  cutShort_ = signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
}

void Reruns::confirm(Verdict& verdict) {
  if (cutShort_) {
    verdict.warnings.emplace_back("--confirm did not rerun the program, because it had to be ended");
    return;
  }
  if (plan_.timeoutSeconds == 0)
    plan_.timeoutSeconds = kLeastSeconds + kSlowdownAllowed * secondsSince(start_);
  plan_.environment[environment::kChecksums] = environment::kChecksumsOfCopiesToo;
  confirmRaces(verdict, std::bind_front(&Reruns::run, this));
}

RerunEnd Reruns::run(const ScheduleName& schedule, const std::function<void(const Chunk&)>& consume) {
  plan_.environment[environment::kSchedule] = schedule.text();
  input_.rewind();
  const Silence output(STDOUT_FILENO);
  const Silence errors(STDERR_FILENO);
  const Timer::time_point start = Timer::now();
  if (!runAndCollect(plan_, *supervision_, consume).stopped) return RerunEnd::Finished;
  return secondsSince(start) < plan_.timeoutSeconds ? RerunEnd::Interrupted : RerunEnd::TimedOut;
}

}  // namespace npusan
