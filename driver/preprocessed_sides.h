// -E and -M show one side of a source. Compiler caches and makefiles take that for all that its object
// depends on, so what the other sides read must show too.
#pragma once

#include <clang/Frontend/Utils.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace npusan::driver {

class PreprocessedSides {
 public:
  void read(std::shared_ptr<clang::CompilerInvocation> side,
            llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files);

  // For the end of the source: a line marker for each of their headers, and a hash of their text.
  std::string summary() const;
  void addTo(clang::DependencyCollector& dependencies) const;

 private:
  std::map<std::string, bool> isSystemByHeader_;
  std::string hashes_;
};

}  // namespace npusan::driver
