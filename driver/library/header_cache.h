// Parsing Ascend C takes seconds, so it is precompiled once for each set of options.
//
// An entry cannot go stale: it lists every path that was looked at while it was made, with a hash
// of what was there, and is used only while all of that still holds. Nor is it used for a source
// that defines, before including the library, a macro that the library mentions.
#pragma once

#include "driver/library/library_scan.h"

namespace npusan::driver {

// Makes `invocation`, whose first forced include is the prelude, use the precompiled library if it can.
void usePrecompiledLibrary(clang::CompilerInvocation& invocation,
                           const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files,
                           const LibraryUse& use);

}  // namespace npusan::driver
