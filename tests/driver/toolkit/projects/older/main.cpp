#include <cstdio>
#include <string>

#include "aclrtlaunch_guarded.h"
#include "aclrtlaunch_measure.h"
#include "aclrtlaunch_scale.h"
#include "aclrtlaunch_scale_by.h"
#include "aclrtlaunch_triple_chevrons_func.h"
#include "buffers.h"
#include "tiling.h"

void launchInside(uint32_t blocks, void* stream, float* x, void* y, Tiling* tiling);
void launchGuarded(uint32_t blocks, void* stream, void* x, void* y);

int main(int /*count*/, char** words) {
  constexpr uint32_t kBlocks = Buffers::kBlocks;
  const Buffers b;
  const auto show = [&b](uint32_t status) { std::printf("%g ", status == 0 ? b.result() : -2); };
  Tiling tiling{2, words[1] == std::string("careless")};
  show(ACLRT_LAUNCH_KERNEL(scale)(kBlocks, b.stream, b.x, b.y, &tiling));
  if (tiling.careless != 0) return 0;
  show(aclrtlaunch_guarded(kBlocks, b.stream, b.x, b.y));
  show(aclrtlaunch_scale_by<float, 1>(kBlocks, b.stream, b.x, b.y, 2.5F, tiling));
  show(ACLRT_LAUNCH_KERNEL(scale_by)(kBlocks, b.stream, b.x, b.y, 4, tiling));
  show((launchGuarded(kBlocks, b.stream, b.x, b.y), 0));
  show(aclrtlaunch_measure(kBlocks, b.stream, b.x, b.y, b.x, &tiling));
  tiling.factor = 5;
  show((launchInside(kBlocks, b.stream, static_cast<float*>(b.x), b.y, &tiling), 0));
  show(guarded(kBlocks, nullptr, b.stream, b.x, b.y));

  aclrtBinHandle binary = nullptr;
  aclrtFuncHandle function = nullptr;
  void* arguments[] = {b.x, b.y};
  aclrtBinaryLoadFromFile(words[2], nullptr, &binary);
  aclrtBinaryGetFunction(binary, "guarded", &function);
  show(aclrtLaunchKernelWithHostArgs(function, kBlocks, b.stream, nullptr, arguments, sizeof(arguments),
                                     nullptr, 0));
}
