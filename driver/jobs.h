// Runs the jobs that Clang's driver has planned. The C and C++ compilations among them run in this process.
#pragma once

#include <clang/Driver/Compilation.h>

#include "driver/command/output_guard.h"
#include "driver/compile.h"

namespace npusan::driver {

struct Plan {
  clang::driver::Compilation* host;
  clang::driver::Compilation* device;  // null unless some options were given for one side only
  const llvm::StringSet<>* dialectSources;
  std::vector<std::string> headerFolders;  // those that a precompiled header may stand for
};

// The exit status.
int runJobs(const Plan& plan, const Dialect& dialect, OutputGuard& guard);

}  // namespace npusan::driver
