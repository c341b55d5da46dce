// The #include lines at the top of a source are precompiled for that source, on top of the shared header, so
// that a rebuild parses only what follows them.
#pragma once

#include "driver/library/shared_header.h"
#include "driver/parse_action.h"
#include "driver/rewrite.h"

namespace npusan::driver {

struct HeadStart {
  HeaderChain chain;
  std::vector<std::string> probedFiles;  // that __has_include has found
};

struct HeadStartRequest {
  const Dialect& dialect;
  Side side;
  LaunchArguments arguments;
  std::function<LibraryUse()> scan;
  const CacheUser& user;
};

// Makes the invocation skip those lines, and gives `result` what parsing them would. Nothing if they cannot
// be precompiled, or if they are being edited.
std::optional<HeadStart> skipLeadingIncludes(clang::CompilerInvocation& invocation,
                                             const HeadStartRequest& request, Parse& result);

}  // namespace npusan::driver
