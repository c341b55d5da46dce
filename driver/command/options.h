// npusan-cc's command line: its own options and the vendor's, and the rest for Clang.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include "compiler_pass/host/split.h"

namespace npusan::driver {

constexpr int kCompileError = 1;
constexpr int kUsageError = 2;

// As the first argument, this makes npusan-cc behave as the vendor's compiler.
constexpr llvm::StringLiteral kAsVendor = "--as-vendor";

// What messages start with.
constexpr const char* commandName(bool asVendor) { return asVendor ? "bisheng" : "npusan-cc"; }

struct Options {
  bool asVendor = false;
  bool help = false;
  bool version = false;
  bool verbose = false;
  bool sanitize = false;
  bool links = false;  // it has inputs, and makes no relocatable object of them
  pass::Target target;
  std::string ascendC;  // empty if not given
  std::string ownSources;
  std::string charset;  // of the sources; empty for UTF-8
  // The sources that may hold device code. Others are ordinary C or C++.
  llvm::StringSet<> dialectSources;
  // Two whole command lines for Clang. They differ by the options that were given for one side only.
  std::vector<std::string> hostArguments;
  std::vector<std::string> deviceArguments;
  std::vector<std::string> warnings;
};

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char*> arguments, bool asVendor);

std::string usage(bool asVendor);
std::string versionText(bool asVendor);

}  // namespace npusan::driver
