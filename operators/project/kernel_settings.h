// Which file an operator's kernel is in, and how its project has it compiled.
#pragma once

#include "operators/project/project.h"
#include "toolkit/op/bridge.h"

namespace npusan::op {

struct KernelSettings {
  fs::path file;
  Words options;
};

// Throws if there is no such file.
KernelSettings kernelSettingsOf(const Project& project, const Definition& definition, const Target& target);

}  // namespace npusan::op
