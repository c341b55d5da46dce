// Parses one source file as often as it is asked to, for any side.
#pragma once

#include "driver/parse_action.h"
#include "driver/rewrite.h"

namespace npusan::driver {

struct Reading {
  Side side;
  bool withPrelude = true;
  // The vendor's host compiler ignores __gm__, so host symbols do not show it.
  bool gmIsSpace = side.has_value();
  bool strict = false;
  bool warns = true;
  llvm::StringRef preamble;
};

class SourceParser {
 public:
  SourceParser(const clang::CompilerInvocation& invocation, Dialect& dialect,
               llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files);

  Parse parse(const Reading& reading);
  // Runs an action that generates no code, such as preprocessing.
  bool runOtherAction(const Reading& reading) const;
  // A pipe can be read only once, and the user's own precompiled header suits one side only.
  bool canParseAgain() const;

 private:
  void rewriteWith(LaunchArguments arguments);
  std::shared_ptr<clang::CompilerInvocation> invocationFor(const Reading& reading) const;
  Parse parseOnce(const Reading& reading);

  const clang::CompilerInvocation& invocation_;
  Dialect& dialect_;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> realFiles_;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_;
  LaunchArguments arguments_ = LaunchArguments::AsWritten;
  llvm::LLVMContext context_;
  // One for all parses, as each side may include headers of its own.
  std::shared_ptr<clang::DependencyFileGenerator> dependencies_;
};

}  // namespace npusan::driver
