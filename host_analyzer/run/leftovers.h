// What a program leaves running: daemons, which are meant to stay, and jobs that may yet launch a kernel.
#pragma once

#include "host_analyzer/run/processes.h"

namespace npusan {

// A job is a process whose command line or script names a program that uses the runtime, or one that has
// neither left the program's session nor listens for clients.
std::vector<ProcessStatus> unfinishedJobs(const std::vector<ProcessStatus>& left);

}  // namespace npusan
