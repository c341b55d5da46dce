// Parses one source file as often as it is asked to, for any side.
#pragma once

#include "driver/helper_process.h"
#include "driver/leading_includes.h"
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
  // If the next parses find nothing in the cache, these are precompiled beside them.
  void expect(std::vector<Reading> readings) { expected_ = std::move(readings); }
  void stopExpecting() { helper_.reset(); }
  // Runs an action that generates no code, such as preprocessing.
  bool runOtherAction(const Reading& reading) const;
  // A pipe can be read only once, and the user's own precompiled header suits one side only.
  bool canParseAgain() const;

 private:
  void rewriteWith(LaunchArguments arguments);
  std::shared_ptr<clang::CompilerInvocation> invocationFor(const Reading& reading) const;
  std::shared_ptr<clang::CompilerInvocation> parsingInvocation(const Reading& reading) const;
  HeadStart precompile(clang::CompilerInvocation& invocation, const Reading& reading, Parse& parsed);
  void precompileExpected();
  void noteInputs(const HeadStart& start);
  void dependOn(llvm::StringRef path) const;
  void accountForOtherSides(clang::CompilerInvocation& invocation, Side shown) const;
  Parse parseOnce(const Reading& reading);

  const clang::CompilerInvocation& invocation_;
  Dialect& dialect_;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> realFiles_;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_;
  LaunchArguments arguments_ = LaunchArguments::AsWritten;
  const i64 readSince_ = fileClock();
  std::vector<Reading> expected_;
  std::optional<HelperProcess> helper_;
  llvm::LLVMContext context_;
  // One for all parses, as each side may include headers of its own.
  std::shared_ptr<clang::DependencyFileGenerator> dependencies_;
};

}  // namespace npusan::driver
