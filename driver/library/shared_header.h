// Parsing Ascend C takes seconds, so it is precompiled with the prelude, once for all sources that have the
// same options. Of their macros and -I folders, only those count that these headers would notice.
#pragma once

#include "driver/library/library_scan.h"
#include "driver/library/precompiling.h"

namespace npusan::driver {

struct SharedHeader {
  // The header has obeyed these -D and -U options, and may have changed their macros since.
  void dropObeyedMacros(clang::CompilerInvocation& invocation) const;

  HeaderChain chain;  // empty if not even the prelude compiles
  u64 key = 0;
  llvm::StringSet<> obeyedMacros;
  std::vector<SeenPath> misses;  // in the -I folders. It suits the source only while they hold.
};

// The invocation's first forced include is the prelude.
SharedHeader sharedHeaderFor(const clang::CompilerInvocation& invocation, const LibraryUse& use,
                             const CacheUser& user);

}  // namespace npusan::driver
