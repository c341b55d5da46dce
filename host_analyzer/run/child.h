// The program under `npusan run`, with every process that it starts, and the signals that concern them.
#pragma once

#include <sys/resource.h>

#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "host_analyzer/base/files.h"

namespace npusan {

// This process's, with these in place of its own.
std::vector<std::string> environmentWith(const std::map<std::string, std::string>& settings);
// As exec takes them.
std::vector<char*> pointersTo(std::vector<std::string>& words);

class Child {
 public:
  // `settings` are added to this process's environment. `name` is the program's argv[0].
  Child(std::vector<std::string> command, const std::string& name,
        const std::map<std::string, std::string>& settings);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  // Kills what is left, unless release() was called.
  ~Child();

  // Readable when takeSignals() has something to do.
  int fd() const { return signals_.get(); }
  struct Signals {
    int interrupt = 0;           // only the first is told
    bool fromTerminal = false;   // which has signalled the program too
    std::vector<pid_t> alarmed;  // could not reach the collector
  };
  // Also notes the processes that have ended.
  Signals takeSignals();

  void signalAll(int signal) const;
  void killAll();
  void release() { released_ = true; }

  // These are of the program's own process.
  bool ended() const { return ended_; }
  int exitCode() const { return WIFEXITED(status_) ? WEXITSTATUS(status_) : 0; }
  int fatalSignal() const { return WIFSIGNALED(status_) ? WTERMSIG(status_) : 0; }

 private:
  void reap();

  sigset_t originalMask_{};
  rlimit openFiles_{};
  FileDescriptor signals_;
  pid_t pid_ = 0;
  int status_ = 0;
  bool ended_ = false;
  bool interrupted_ = false;
  bool released_ = false;
};

}  // namespace npusan
