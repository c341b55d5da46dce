// The host side that the examples share: one device, one stream, and its allocations.
#pragma once

#include <cstdio>
#include <vector>

#include "acl/acl.h"

class Host {
 public:
  aclrtStream stream = nullptr;

  Host() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
  }
  ~Host() {
    for (void* buffer : buffers_) aclrtFree(buffer);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
  }

  uint8_t* allocate(size_t bytes) {
    aclrtMalloc(&buffers_.emplace_back(), bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    return static_cast<uint8_t*>(buffers_.back());
  }

  template <class T>
  uint8_t* upload(const std::vector<T>& values) {
    const size_t bytes = values.size() * sizeof(T);
    uint8_t* buffer = allocate(bytes);
    aclrtMemcpy(buffer, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return buffer;
  }

  // Waits for the stream, and returns the exit status for main.
  int expect(const uint8_t* buffer, const std::vector<float>& expected) {
    std::vector<float> got(expected.size());
    const size_t bytes = got.size() * sizeof(float);
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(got.data(), bytes, buffer, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    std::puts(got == expected ? "correct" : "wrong");
    return got == expected ? 0 : 1;
  }

 private:
  std::vector<void*> buffers_;
};
