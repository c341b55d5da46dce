// The processes below this one, as /proc shows them.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <set>
#include <string>
#include <vector>

namespace npusan {

struct ProcessStatus {
  pid_t id;
  pid_t parent;
  std::string name;
  bool sleeping;      // neither ready to run nor held by a debugger
  double cpuSeconds;  // with those of the children that it has waited for
};

// From now on, a descendant whose parent ends becomes a child of this process.
void adoptOrphans();

// Those that have not ended, without the children in `spared` and whatever is below them.
std::vector<ProcessStatus> descendants(const std::set<pid_t>& spared = {});

// Returns once they are gone, or cannot be killed.
void killDescendants(const std::set<pid_t>& spared = {});

bool hasChildren();
bool hasLoadedRuntime(pid_t process);

// nohup, and a shell's background job, ask for that.
bool isIgnored(int signal);

// Blocks the signals that end a run, and SIGCHLD, and returns them.
sigset_t blockRunSignals(sigset_t& originalMask);

}  // namespace npusan
