#include "host_analyzer/run/child.h"

#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "host_analyzer/run/processes.h"
#include "recorder/dump/checker_link.h"

namespace npusan {

std::vector<std::string> environmentWith(const std::map<std::string, std::string>& settings) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!settings.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : settings) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

Child::Child(std::vector<std::string> command, const std::string& name,
             const std::map<std::string, std::string>& settings) {
  sigset_t watched = blockRunSignals(originalMask_);
  sigaddset(&watched, kAlarmSignal);
  sigprocmask(SIG_BLOCK, &watched, nullptr);
  signals_ = FileDescriptor(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));
  if (fd() < 0) failWithErrno("cannot watch the program");
  std::vector<std::string> environment = environmentWith(settings);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &originalMask_);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const std::string file = std::exchange(command.front(), name);
  errno = posix_spawnp(&pid_, file.c_str(), nullptr, &attributes, pointersTo(command).data(),
                       pointersTo(environment).data());
  if (errno != 0) failWithErrno("cannot run " + file);
  // Each process needs a socket here. The program keeps the user's limit.
  getrlimit(RLIMIT_NOFILE, &openFiles_);
  const rlimit raised{openFiles_.rlim_max, openFiles_.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
}

Child::~Child() {
  if (!released_) killAll();
  setrlimit(RLIMIT_NOFILE, &openFiles_);
  // One interrupt can arrive twice, directly and through the supervisor, and must not cost the report.
  if (!interrupted_) sigprocmask(SIG_SETMASK, &originalMask_, nullptr);
}

Child::Signals Child::takeSignals() {
  Signals signals;
  for (signalfd_siginfo info{}; read(fd(), &info, sizeof info) > 0;) {
    if (info.ssi_signo == kAlarmSignal) {
      if (info.ssi_int == kAlarmValue) signals.alarmed.push_back(static_cast<pid_t>(info.ssi_pid));
    } else if (info.ssi_signo != SIGCHLD && !std::exchange(interrupted_, true)) {
      signals.interrupt = static_cast<int>(info.ssi_signo);
      signals.fromTerminal = info.ssi_code == SI_KERNEL;
    }
  }
  reap();
  return signals;
}

void Child::reap() {
  int status = 0;
  for (pid_t process = 0; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (process == pid_ && !std::exchange(ended_, true)) status_ = status;
  }
}

void Child::signalAll(int signal) const {
  const std::vector<ProcessStatus> all = descendants();
  // The program's own process comes first, or a script would go on to its next command.
  if (!ended_) kill(pid_, signal);
  for (const ProcessStatus& process : all) {
    if (process.id != pid_) kill(process.id, signal);
  }
}

void Child::killAll() {
  signalAll(SIGKILL);
  killDescendants();
  reap();
}

}  // namespace npusan
