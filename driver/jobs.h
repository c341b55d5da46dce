// Runs the jobs that Clang's driver has planned. The C++ compilations among them run in this process.
#pragma once

#include <clang/Driver/Compilation.h>

#include "driver/compile.h"
#include "driver/output_guard.h"

namespace npusan::driver {

// The exit status. `headerFolders` are those that a precompiled header may stand for.
int runJobs(clang::driver::Compilation& compilation, const Dialect& dialect,
            llvm::ArrayRef<std::string> headerFolders, OutputGuard& guard);

}  // namespace npusan::driver
