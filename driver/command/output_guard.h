// Keeps a command from writing over a file that it also reads, under whatever name.
#pragma once

#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace npusan::driver {

// Clang finds its headers as it goes, and writes even after an error. So the first file that is both input
// and output ends the process at once, with kUsageError.
class OutputGuard {
 public:
  explicit OutputGuard(llvm::StringRef command) : command_(command) {}

  void addInput(llvm::StringRef path);
  void addOutput(llvm::StringRef path);

  // What the user's own arguments name, the linker's included. Clang opens some outputs as it plans the jobs.
  void addCommandLine(llvm::ArrayRef<const char*> arguments);
  void addOutputsOf(const clang::CompilerInvocation& invocation);
  // For headers that a precompiled one stands for, which are never opened.
  void addInputFolder(llvm::StringRef folder);

  // The real one. Each file that is read through it is an input.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystem();

 private:
  using Files = std::map<llvm::sys::fs::UniqueID, std::string>;

  [[noreturn]] void refuseOverwriting(llvm::StringRef output, llvm::StringRef input) const;
  void addLinkerArguments(llvm::ArrayRef<llvm::StringRef> words);

  llvm::StringRef command_;
  Files inputs_;
  Files outputs_;
};

}  // namespace npusan::driver
