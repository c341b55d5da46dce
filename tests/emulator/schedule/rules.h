// Kernels that each lean on one ordering rule. The program runs those named on its command line after
// "fixed" or "faulty", and prints a hash of each one's results.
#pragma once
// clang-format off

#include <functional>
#include <iostream>
#include <map>
#include <string>

#include "case.h"

constexpr int kFloats = 4096;
inline std::map<std::string, std::function<void(Device&, float*, float*, bool)>> rules;

// `in` holds 0, 1, 2 and so on, and `out` zeros. A kernel that looks at `fixed` has a race without it.
#define RULE(name, cores, blocks)                                                                    \
  __global__ cores void name(__gm__ float* in, __gm__ float* out, bool fixed);                       \
  static const auto name##_entry = rules.emplace(#name, [](Device& device, auto... arguments) {      \
    name<<<blocks, nullptr, device.stream>>>(arguments...);                                          \
  });                                                                                                \
  __global__ cores void name(__gm__ float* in, __gm__ float* out, bool fixed)

#define A UB(float, 0)
#define B UB(float, 1024)
#define C UB(float, 2048)

int main(int count, char** words) {
  for (int i = 2; i < count; ++i) {
    Device device;
    float* in = device.ramp(kFloats);
    float* out = device.zeros(kFloats);
    rules.at(words[i])(device, in, out, words[1] == std::string("fixed"));
    aclrtSynchronizeStream(device.stream);
    std::string bytes(kFloats * sizeof(float), 0);
    aclrtMemcpy(bytes.data(), bytes.size(), out, bytes.size(), ACL_MEMCPY_DEVICE_TO_HOST);
    std::cout << words[i] << " " << std::hash<std::string>()(bytes) << "\n";
  }
}
