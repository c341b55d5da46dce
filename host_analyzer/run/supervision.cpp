#include "host_analyzer/run/supervision.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <cstring>
#include <filesystem>

#include "host_analyzer/base/files.h"
#include "host_analyzer/findings/verdict.h"
#include "host_analyzer/output/console.h"
#include "host_analyzer/run/processes.h"
#include "recorder/dump/checker_link.h"

namespace npusan {
namespace {

// Returns its wait status.
int awaitAnalyzer(pid_t analyzer, const sigset_t& signals) {
  int status = 0;
  while (waitpid(analyzer, &status, WNOHANG) == 0) {
    siginfo_t info;
    const int signal = sigwaitinfo(&signals, &info);
    // What comes from the terminal has reached the analyzer too, except a hangup.
    if (signal > 0 && signal != SIGCHLD && (info.si_code != SI_KERNEL || signal == SIGHUP))
      kill(analyzer, signal);
  }
  return status;
}

}  // namespace

Supervision::Supervision(const std::function<void()>& tidy) {
  folder_ = std::filesystem::absolute(temporaryFolder()) / "npusan-XXXXXX";
  if (socketPath().size() >= sizeof(sockaddr_un::sun_path)) folder_ = "/tmp/npusan-XXXXXX";

  // A shell that became npusan may have left it children, as with --dump >(gzip).
  std::set<pid_t> inherited;
  for (const ProcessStatus& process : descendants()) inherited.insert(process.id);
  sigset_t originalMask;
  const sigset_t signals = blockRunSignals(originalMask);
  if (mkdtemp(folder_.data()) == nullptr) failWithErrno("cannot make " + folder_);
  adoptOrphans();
  const pid_t supervisor = getpid();
  const pid_t analyzer = fork();
  if (analyzer < 0) {
    rmdir(folder_.c_str());
    failWithErrno("cannot start the analyzer");
  }
  if (analyzer == 0) {
    adoptOrphans();
    prctl(PR_SET_NAME, kAnalyzerName);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != supervisor) std::raise(SIGTERM);
    sigprocmask(SIG_SETMASK, &originalMask, nullptr);
    return;
  }

  const int status = awaitAnalyzer(analyzer, signals);
  removeFolder();
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  killDescendants(inherited);
  removeFolder();
  while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
  say("incomplete", fmt::format("the analyzer was killed by signal {} ({}), and the program was ended; "
                                "a --dump keeps the records up to such an end",
                                WTERMSIG(status), strsignal(WTERMSIG(status))));
  tidy();
  _exit(indexOf(ExitStatus::Incomplete));
}

void Supervision::removeFolder() const {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace npusan
