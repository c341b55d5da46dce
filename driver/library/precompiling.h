// How a precompiled header is made and used, whatever is in it.
#pragma once

#include <clang/Frontend/FrontendActions.h>
#include <clang/Serialization/PCHContainerOperations.h>

#include "driver/library/cache_entry.h"

namespace npusan::driver {

// One compilation, as the cache sees it.
struct CacheUser {
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files;
  std::string rewriting;  // what decides how `files` differs from the disk
  i64 readSince;
  std::function<void()> onMiss;
};

// Each header builds on the one before.
class HeaderChain {
 public:
  void add(const CacheEntry& entry);
  llvm::ArrayRef<HeaderBytes> headers() const { return headers_; }
  llvm::ArrayRef<std::string> sources() const { return sources_; }

  // The files that the invocation then needs.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> attachTo(
      clang::CompilerInvocation& invocation, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files) const;

 private:
  std::vector<HeaderBytes> headers_;
  std::vector<std::string> sources_;
};

// The same options, without those for outputs.
std::shared_ptr<clang::CompilerInvocation> headerInvocation(const clang::CompilerInvocation& source);

// It also covers the builds of npusan and Clang.
u64 keyOf(const clang::CompilerInvocation& invocation, const CacheUser& user, const llvm::Twine& text);

// Clang does not count a use in a precompiled header.
bool warnsOfUnusedMacros(const clang::CompilerInvocation& invocation);

void replaceMainFile(clang::CompilerInvocation& invocation, llvm::StringRef text);

class Precompile : public clang::GeneratePCHAction {
 public:
  // Takes `text` for the main file. It fills in the entry's paths, and its header unless there is an error.
  void make(CacheEntry& entry, const clang::CompilerInvocation& invocation, llvm::StringRef text,
            const HeaderChain& base, const CacheUser& user,
            clang::DiagnosticConsumer* messages = new clang::IgnoringDiagConsumer);

 protected:
  // Those that see the declarations before they are written.
  virtual std::vector<std::unique_ptr<clang::ASTConsumer>> prepare(clang::CompilerInstance& instance) = 0;

  llvm::IntrusiveRefCntPtr<RecordingFileSystem> recording;

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& instance,
                                                        llvm::StringRef file) override;

  std::shared_ptr<clang::PCHBuffer> written_ = std::make_shared<clang::PCHBuffer>();
};

}  // namespace npusan::driver
