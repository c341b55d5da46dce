#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>

namespace npusan::driver {

// Errors are left for the real compilation to report.
inline bool runQuietly(clang::FrontendAction& action, std::shared_ptr<clang::CompilerInvocation> invocation,
                       llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files) {
  invocation->getDependencyOutputOpts() = {};
  invocation->getDiagnosticOpts().ShowCarets = 0;
  invocation->getDiagnosticOpts().DiagnosticSerializationFile.clear();
  clang::CompilerInstance instance;
  instance.setInvocation(std::move(invocation));
  instance.createDiagnostics(new clang::IgnoringDiagConsumer);
  instance.createFileManager(std::move(files));
  return instance.ExecuteAction(action) && !instance.getDiagnostics().hasErrorOccurred();
}

}  // namespace npusan::driver
