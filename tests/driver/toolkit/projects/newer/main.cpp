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

  aclrtBinHandle binary = nullptr;
  aclrtFuncHandle function = nullptr;
  struct {
    void* x;
    void* y;
    Tiling tiling;
  } arguments{b.x, b.y, tiling};
  aclrtBinaryLoadFromFile(words[2], nullptr, &binary);
  aclrtBinaryGetFunction(binary, "scale", &function);
  aclrtLaunchKernelWithHostArgs(function, Buffers::kBlocks, b.stream, nullptr, &arguments, sizeof(arguments),
                                nullptr, 0);
  std::printf("%g ", b.result());
}
