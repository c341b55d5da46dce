// The host's side of each project: an input of ones, and an output.
#pragma once

#include <algorithm>
#include <vector>

#include "acl/acl.h"

struct Buffers {
  static constexpr uint32_t kBlocks = 2;
  static constexpr size_t kCount = 64 * kBlocks;
  static constexpr size_t kBytes = kCount * sizeof(float);

  aclrtStream stream = nullptr;
  void* x = nullptr;
  void* y = nullptr;

  Buffers() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    aclrtMalloc(&x, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&y, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, kBytes, std::vector<float>(kCount, 1).data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
  }

  // What every element of the output is, or -1.
  float result() const {
    std::vector<float> values(kCount);
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(values.data(), kBytes, y, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
    return std::count(values.begin(), values.end(), values[0]) == kCount ? values[0] : -1;
  }
};
