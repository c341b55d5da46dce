// npusan-cc's command line: its own options, and the rest for Clang.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include "compiler_pass/host/split.h"

namespace npusan::driver {

constexpr int kCompileError = 1;
constexpr int kUsageError = 2;

struct Options {
  bool help = false;
  bool version = false;
  bool sanitize = false;
  pass::Target target;
  std::string ascendC;  // empty if not given
  std::vector<std::string> clangArguments;
};

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char*> arguments);

std::string usage();

}  // namespace npusan::driver
