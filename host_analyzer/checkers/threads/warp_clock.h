// For each warp of a launch, up to which epoch its accesses are known to be complete. Clocks share all the
// parts in which they agree, so a counter that thousands of blocks pass on costs each of them little.
#pragma once

#include <array>
#include <memory>

#include "host_analyzer/base/actor.h"

namespace npusan {

class WarpClock {
 public:
  // As a warp, it stands for all of a core's.
  static constexpr u32 kAllWarps = kMostWarps;

  Epoch of(u32 core, u32 warp) const;
  bool knows(u32 core, u32 warp, Epoch epoch) const {
    return root_ && (of(core, kAllWarps) >= epoch || of(core, warp) >= epoch);
  }
  void raise(u32 core, u32 warp, Epoch epoch);
  void join(const WarpClock& other);

 private:
  static constexpr u32 kBits = 3;
  static constexpr u32 kWidth = 1U << kBits;

  struct Node;
  using Link = std::shared_ptr<const Node>;
  struct Node {
    u32 height;  // a leaf's is 0, and it alone has epochs
    std::array<Link, kWidth> children;
    std::array<Epoch, kWidth> epochs;
  };

  static u32 keyOf(u32 core, u32 warp) { return core * (kMostWarps + kWidth) + warp; }
  static u32 slotOf(u32 key, u32 height) { return key >> (kBits * height) & (kWidth - 1); }
  static Link joined(const Link& a, const Link& b);
  void growTo(Link root);

  Link root_;
  // Clocks of one line grew one out of the other, so the later holds all that the earlier does.
  std::shared_ptr<u64> newestOfLine_;
  u64 generation_ = 0;
};

}  // namespace npusan
