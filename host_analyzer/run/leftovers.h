// What a program leaves running: daemons, which are meant to stay, and jobs that may yet launch a kernel.
#pragma once

#include "host_analyzer/run/processes.h"

namespace npusan {

// Any process may be a job, but for a few harmless programs, and a server whose command line and script name
// no program that uses the runtime.
std::vector<ProcessStatus> unfinishedJobs(const std::vector<ProcessStatus>& left);

}  // namespace npusan
