// Many small kernels in one program, which runs the one named on its command line.
#pragma once
// clang-format off

#include <functional>
#include <map>
#include <string>

#include "case.h"

inline std::map<std::string, std::function<void(Device&)>> scenarios;

// The kernel gets 4096 floats of zeros in `gm`, and as many never-written ones in `blank`.
#define SCENARIO(name, cores, blocks)                                                   \
  __global__ cores void name(__gm__ float* gm, __gm__ float* blank);                    \
  static const auto name##_entry = scenarios.emplace(#name, [](Device& device) {        \
    name<<<blocks, nullptr, device.stream>>>(device.zeros(4096), device.unwritten(4096)); \
  });                                                                                   \
  __global__ cores void name(__gm__ float* gm, __gm__ float* blank)

#ifdef FIXED
constexpr bool kFixed = true;
#else
constexpr bool kFixed = false;
#endif

#ifdef __DAV_CUBE__
constexpr bool kOnCube = true;
#else
constexpr bool kOnCube = false;
#endif

// A wrong value ends the launch, and is a finding.
#define REQUIRE(condition) ((condition) ? void() : trap())

#define A UB(float, 0)
#define B UB(float, 1024)
#define C UB(float, 2048)

int main(int, char** argv) {
  Device device;
  scenarios.at(argv[1])(device);
}
