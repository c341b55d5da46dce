// The kernels, launches and blocks whose findings are wanted. The rest is still replayed, because
// what it wrote and signalled decides what is true of the selected part.
#pragma once

#include "host_analyzer/findings/finding.h"

namespace npusan {

// An empty list takes everything.
struct Selection {
  std::vector<std::string> kernels;  // parts of names
  std::vector<u64> launches;
  std::vector<u32> blocks;

  bool takesAll() const { return kernels.empty() && launches.empty() && blocks.empty(); }
  bool takesBlock(u32 block) const;
  bool takesPartOf(std::string_view kernel, u64 launch, u32 blocksLaunched) const;
  bool takes(const Finding& finding) const;
};

}  // namespace npusan
