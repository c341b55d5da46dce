// Compiles one C++ source file: parses it for each side, splits and instruments the
// modules, and generates one object from them.
#pragma once

#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler_pass/host/split.h"
#include "driver/launch/launch_source.h"

namespace npusan::driver {

struct Dialect {
  pass::Target target;
  pass::Options passes;
  std::string prelude;
  std::string libraryRoot;  // empty unless the user has Ascend C
  std::string command;      // what messages start with
  // For the cores' parses, if some options were given for one side only.
  std::shared_ptr<const clang::CompilerInvocation> deviceInvocation;
  bool plain = false;  // ordinary C++, which has a host side only
  LaunchRequest launch;
  bool oneVectorPerCube = false;  // in each mixed kernel, as a first parse has shown
};

// False after an error, which Clang has then reported.
bool compileSource(const clang::CompilerInvocation& invocation, const Dialect& dialect,
                   llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files);

}  // namespace npusan::driver
