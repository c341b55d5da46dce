#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>

namespace npusan::driver {

// Errors are left for the real compilation to report. It takes `messages` over.
inline bool runQuietly(clang::FrontendAction& action, std::shared_ptr<clang::CompilerInvocation> invocation,
                       llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                       clang::DiagnosticConsumer* messages = new clang::IgnoringDiagConsumer) {
  invocation->getDependencyOutputOpts() = {};
  invocation->getDiagnosticOpts().DiagnosticSerializationFile.clear();
  clang::CompilerInstance instance;
  instance.setInvocation(std::move(invocation));
  instance.createDiagnostics(messages);
  instance.setVerboseOutputStream(llvm::nulls());
  instance.createFileManager(std::move(files));
  return instance.ExecuteAction(action) && !instance.getDiagnostics().hasErrorOccurred();
}

}  // namespace npusan::driver
