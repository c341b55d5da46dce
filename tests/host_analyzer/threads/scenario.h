// Many small kernels in one program. It runs the one that its first argument names, and with a second
// argument the nearest correct one.
#pragma once
// clang-format off

#include <functional>
#include <map>
#include <string>

#include "case.h"

inline std::map<std::string, std::function<void(Device&, bool)>> scenarios;

// `gm` has 8192 zeros, and `blank` as many words that were never written.
#define PARAMETERS __gm__ int* gm, __gm__ int* blank, bool fixed
#define LAUNCHED(name, attributes, ...)                                                               \
  __global__ attributes void name(PARAMETERS);                                                        \
  static const auto name##_entry = scenarios.emplace(#name, [](Device& device, bool fixed) {          \
    name<<<__VA_ARGS__, device.stream>>>((int*)device.zeros(8192), device.unwritten<int>(8192), fixed); \
  });                                                                                                 \
  __global__ attributes void name(PARAMETERS)

// A wrong value ends the launch, and is a finding.
#define REQUIRE(condition) ((condition) ? void() : trap())
#define TID int(threadIdx.x)

int main(int count, char** arguments) {
  Device device;
  scenarios.at(arguments[1])(device, count > 2);
}
