// Many small host programs in one, which runs the one that its command line names. With `fixed` as the
// next word, the scenario's fault is mended.
#pragma once
// clang-format off

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "case.h"
#include "hccl/hccl.h"
#include "npusan_tasks.h"

inline std::map<std::string, void (*)()> scenarios;
inline bool fixed;
inline char** words;

#define SCENARIO(name)                                             \
  static void name();                                              \
  static const auto name##_entry = scenarios.emplace(#name, name); \
  static void name()

// A wrong value gives status 4, unless there is a finding. A faulty run may compute anything.
#define REQUIRE(condition) \
  (!(condition) && fixed ? std::fprintf(stderr, "line %d: wrong result\n", __LINE__), std::exit(1) : void())

constexpr uint32_t kCount = 256, kBytes = kCount * sizeof(float);

__global__ __vector__ void copy(__gm__ float* src, __gm__ float* dst) {
  load(UB(float, 0), src, kCount);
  ORDER(PIPE_MTE2, PIPE_MTE3);
  store(dst, UB(float, 0), kCount);
}

__global__ __vector__ void constant(__gm__ float* dst, float value) {
  fill(UB(float, 0), value, kCount);
  ORDER(PIPE_V, PIPE_MTE3);
  store(dst, UB(float, 0), kCount);
}

inline aclrtStream newStream() { aclrtStream stream; aclrtCreateStream(&stream); return stream; }
inline aclrtEvent newEvent() { aclrtEvent event; aclrtCreateEvent(&event); return event; }
inline aclrtEvent newEventEx() { aclrtEvent event; aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC); return event; }
inline aclrtNotify newNotify() { aclrtNotify notify; aclrtCreateNotify(&notify, 0); return notify; }

inline float* blank(size_t count = kCount) {
  float* gm;
  aclrtMalloc((void**)&gm, count * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST);
  return gm;
}
inline float* upload(const std::vector<float>& values) {
  float* gm = blank(values.size());
  aclrtMemcpy(gm, values.size() * 4, values.data(), values.size() * 4, ACL_MEMCPY_HOST_TO_DEVICE);
  return gm;
}
inline float* all(float value, size_t count = kCount) { return upload(std::vector<float>(count, value)); }
inline std::vector<float> download(const float* gm, size_t count = kCount) {
  std::vector<float> values(count);
  aclrtMemcpy(values.data(), count * 4, gm, count * 4, ACL_MEMCPY_DEVICE_TO_HOST);
  return values;
}
inline bool holds(const float* gm, float value, size_t count = kCount) {
  return download(gm, count) == std::vector<float>(count, value);
}
inline float* pinned(float value) {
  float* host;
  aclrtMallocHost((void**)&host, kBytes);
  std::fill_n(host, kCount, value);
  return host;
}

struct Rank {
  uint32_t id;
  HcclComm comm;
  aclrtStream stream;

  void finish() const { aclrtSynchronizeStream(stream); }
};

// One thread and one device for each rank, each of which first runs a kernel.
inline void onRanks(uint32_t ranks, const std::function<void(Rank)>& body) {
  std::vector<int32_t> devices(ranks);
  std::vector<HcclComm> comms(ranks);
  for (uint32_t id = 0; id < ranks; ++id) devices[id] = id;
  HcclCommInitAll(ranks, devices.data(), comms.data());
  std::vector<std::thread> threads;
  for (uint32_t id = 0; id < ranks; ++id) {
    threads.emplace_back([&, id] {
      aclrtSetDevice(id);
      const aclrtStream stream = newStream();
      constant<<<1, nullptr, stream>>>(blank(), 0);
      body({id, comms[id], stream});
    });
  }
  for (std::thread& thread : threads) thread.join();
}

int main(int argc, char** argv) {
  fixed = argc > 2 && std::string(argv[2]) == "fixed";
  words = argv;
  aclrtSetDevice(0);
  scenarios.at(argv[1])();
}
