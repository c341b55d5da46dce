#include <cstdio>
#include <string>

#include "aclrtlaunch_scale.h"
#include "buffers.h"
#include "tiling.h"

int main(int /*count*/, char** words) {
  const Buffers b;
  Tiling tiling{2, words[1] == std::string("careless")};
  ACLRT_LAUNCH_KERNEL(scale)(Buffers::kBlocks, b.stream, b.x, b.y, &tiling);
  std::printf("%g ", b.result());
  if (tiling.careless != 0) return 0;
}
