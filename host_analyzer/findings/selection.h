// The kernels, launches and blocks whose findings are wanted. The rest is still replayed, because
// what it wrote and signalled decides what is true of the selected part.
#pragma once

#include <set>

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

  void noteLaunch(std::string_view kernel, u64 launch, u32 blocksLaunched);
  // The filters that none of those launches matched, each such as "--launch 7".
  std::vector<std::string> unmatched() const;

  std::set<std::string> matchedKernels;
  u64 launchesSeen = 0;  // these are of the dump and the launch that had most
  u32 blocksSeen = 0;
};

}  // namespace npusan
