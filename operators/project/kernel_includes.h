// A repository's build copies its kernel folders side by side, so "../other/x.h" does not resolve in the
// checkout.
#pragma once

#include "operators/project/project.h"

namespace npusan::op {

struct KernelIncludes {
  std::vector<fs::path> files;  // all of the project's that the kernel may read, whatever the conditions
  std::map<std::string, fs::path> redirected;  // by the name that #include gives
};

KernelIncludes includesOf(const fs::path& kernelFile, const Project& project, const Target& target,
                          const fs::path& ascendC);

}  // namespace npusan::op
