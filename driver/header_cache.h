// Parsing Ascend C takes seconds, so it is precompiled once for each set of options.
//
// An entry cannot go stale: it lists every path that was looked at while it was made, with a hash
// of what was there, and is used only while all of that still holds. Nor is it used for a source
// that defines, before including the library, a macro that the library mentions.
#pragma once

#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>
#include <optional>

namespace npusan::driver {

// A folder that only this user can enter.
std::filesystem::path cacheFolder();

// The macros that a source touches before it includes the library at file scope. Nothing if it does not.
std::optional<llvm::StringSet<>> macrosBeforeLibrary(const clang::CompilerInvocation& invocation,
                                                     llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                                                     const std::string& libraryHeader);

// Makes `invocation`, whose first forced include is the prelude, use the precompiled library if it can.
void usePrecompiledLibrary(clang::CompilerInvocation& invocation,
                           llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                           const llvm::StringSet<>& userMacros);

}  // namespace npusan::driver
