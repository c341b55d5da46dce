// What the vendor's ascendc_library generates for a source. Its kernels are known only when it has been read,
// so a pragma at its end writes their headers, and hands the parser the rest.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace npusan::driver {

struct LaunchRequest {
  std::string headerFolder;  // from -DGEN_ACLRT=; empty if no launch functions are wanted
  bool olderForm = false;    // of ascendc_library, in which `<<<>>>` and HAVE_WORKSPACE act differently

  bool wanted() const { return olderForm || !headerFolder.empty(); }
};

LaunchRequest launchRequestOf(const clang::CompilerInvocation& invocation);
// With that macro, each library would need precompiled headers of its own.
void forgetHeaderFolder(clang::CompilerInvocation& invocation);

// For the end of the source, in a device's parse. The parser reads one token ahead, so the namespace lets it
// finish the source's last declaration first.
constexpr llvm::StringLiteral kLaunchPragma =
    "\n\nnamespace __npusan_end {}\n#pragma __npusan_launch_functions\n";
// `declarations` gets those of the source's kernels.
void handleLaunchPragma(clang::CompilerInstance& instance, const LaunchRequest& request,
                        std::string& declarations);

}  // namespace npusan::driver
