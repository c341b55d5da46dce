#include "host_analyzer/run/child.h"

#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "host_analyzer/run/processes.h"

namespace npusan {
namespace {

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

}  // namespace

Child::Child(std::vector<std::string> command, const std::map<std::string, std::string>& settings) {
  const sigset_t watched = blockRunSignals(originalMask_);
  signals_ = FileDescriptor(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));
  if (fd() < 0) failWithErrno("cannot watch the program");
  std::vector<std::string> environment = environmentWith(settings);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &originalMask_);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  errno = posix_spawnp(&pid_, command.front().c_str(), nullptr, &attributes, pointersTo(command).data(),
                       pointersTo(environment).data());
  if (errno != 0) failWithErrno("cannot run " + command.front());
}

Child::~Child() {
  if (!released_) killAll();
  // One interrupt can arrive twice, directly and through the supervisor, and must not cost the report.
  if (!interrupted_) sigprocmask(SIG_SETMASK, &originalMask_, nullptr);
}

int Child::takeSignals() {
  int interrupt = 0;
  for (signalfd_siginfo info{}; read(fd(), &info, sizeof info) > 0;) {
    if (info.ssi_signo == SIGCHLD || std::exchange(interrupted_, true)) continue;
    interrupt = static_cast<int>(info.ssi_signo);
    // The terminal has signalled the program itself.
    if (info.ssi_code != SI_KERNEL) signalAll(interrupt);
  }
  reap();
  return interrupt;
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
