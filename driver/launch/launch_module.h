// What becomes of the code that launch_source.h adds to a device's parse.
#pragma once

#include "compiler_pass/host/split.h"

namespace npusan::driver {

// A parse has one of these functions under HAVE_WORKSPACE. Its name says which parameter is the workspace.
constexpr const char* kWorkspaceLast = "__npusan_enter_last_workspace";
constexpr const char* kWorkspaceBeforeTiling = "__npusan_enter_workspace_before_tiling";

// Has each kernel pass its workspace through that function, if there is one.
void enterWorkspaces(llvm::Module& device);

// Moves the launch functions to a host module of their own, since the host's parse may not see the kernels.
// Null if there are none.
std::unique_ptr<llvm::Module> takeLaunchFunctions(llvm::Module& device);

// Gives them stubs of their own, and moves them into `host` before the device sides are.
void addLaunchFunctions(llvm::Module& host, std::unique_ptr<llvm::Module> launches,
                        const pass::Target& target, const pass::Options& options,
                        pass::DeviceKernels kernels);

}  // namespace npusan::driver
