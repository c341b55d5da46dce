// Decides by brute force what a small SIMT program can do. It walks through every schedule of its warps, on a
// model in which an access stays under way until a fence or a barrier forces it on. It has no clocks.
#pragma once

#include "tests/oracle/explorer.h"

namespace npusan::oracle {

struct WarpInstruction {
  // Raise adds 1 to a flag, and Await spins until that has `number` in it.
  enum class Kind : u8 { Access, Barrier, BlockFence, DeviceFence, Raise, Await };

  Kind kind;
  WarpAccess access{};  // or the flag
  u32 number = 0;       // of a barrier: which one it is
};

struct ThreadProgram {
  u32 blocks;
  u32 warpsPerBlock;
  std::vector<std::vector<WarpInstruction>> warps;  // block by block
};

// Each block has a UB of its own.
Outcome explore(const ThreadProgram& program);

}  // namespace npusan::oracle
