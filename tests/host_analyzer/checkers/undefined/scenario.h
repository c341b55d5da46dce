// Many small kernels in one program. It runs the one that it is given, and with a second argument its fix.
#pragma once
// clang-format off

#include <functional>
#include <map>
#include <string>

#include "case.h"

inline std::map<std::string, std::function<void(Device&, bool)>> scenarios;

inline void download(Device& device, float* gm) {
  float values[1024];
  aclrtSynchronizeStream(device.stream);
  aclrtMemcpy(values, sizeof values, gm, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
}

// The host reads the 1024 zeros in `gm` afterwards. `blank` is never written, and `five` holds 20 bytes.
#define SCENARIO(name, cores)                                                                         \
  __global__ cores void name(__gm__ float* gm, __gm__ float* blank, __gm__ float* five, bool fixed);  \
  static const auto name##_entry = scenarios.emplace(#name, [](Device& device, bool fixed) {          \
    float* gm = device.zeros(1024);                                                                   \
    name<<<1, nullptr, device.stream>>>(gm, device.unwritten(1024), device.ramp(5), fixed);           \
    download(device, gm);                                                                             \
  });                                                                                                 \
  __global__ cores void name(__gm__ float* gm, __gm__ float* blank, __gm__ float* five, bool fixed)

#define A UB(float, 0)
#define B UB(float, 1024)
#define C UB(float, 2048)
#define THEN pipe_barrier(PIPE_ALL)

int main(int argc, char** argv) {
  Device device;
  scenarios.at(argv[1])(device, argc > 2);
}
