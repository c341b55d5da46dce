// npusan-op-launch LIST: runs an operator's kernel on each case of the list, as the vendor's runtime would.
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <fstream>
#include <iostream>
#include <span>
#include <sstream>
#include <utility>

#include "acl/acl.h"
#include "npusan_framework.h"
#include "operators/base/launches.h"
#include "recorder/dump/counter_file.h"
#include "recorder/dump/messages.h"

namespace npusan::op {
namespace {

using Clock = std::chrono::steady_clock;

template <class Symbol>
Symbol symbolOf(const std::string& library, const char* name) {
  void* handle = dlopen(library.c_str(), RTLD_NOW);
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Symbol>(symbol);
}

class CaseRun {
 public:
  explicit CaseRun(const Launch& launch)
      : launch_(launch),
        ports_(symbolOf<const AtPort*>(launch.portLibrary, "npusan_ports")),
        launchKernel_(symbolOf<LaunchKernel>(launch.kernelLibrary, "npusan_launch")) {}

  // False if the device has failed.
  bool run(aclrtStream stream) {
    for (const Argument& argument : launch_.arguments) place(argument);
    const u32 tilingPort = launch_.workspacePort + 1;
    void* workspace =
        launch_.workspaceBytes == 0 ? nullptr : allocate(launch_.workspacePort, launch_.workspaceBytes);
    // The kernel may copy a larger struct than that of its key.
    void* tiling =
        upload(tilingPort, launch_.tiling + std::string(kTilingCapacity - launch_.tiling.size(), '\0'));
    launchKernel_(launch_.blocks, stream, pointers_.data(), workspace, tiling, launch_.key);
    if (aclrtSynchronizeStream(stream) != ACL_SUCCESS) return false;
    for (size_t i = 0; i < tensors_.size(); ++i) {
      if (launch_.arguments[i].downloaded) download(launch_.arguments[i], tensors_[i]);
    }
    std::ranges::for_each(allocations_, aclrtFree);
    return true;
  }

 private:
  // An empty tensor has no memory.
  void* allocate(u32 port, u64 bytes) {
    void* memory = nullptr;
    if (bytes == 0) return memory;
    ports_[port](static_cast<void*>(&memory), nullptr, bytes, ACL_MEMCPY_DEFAULT);
    if (memory != nullptr) allocations_.push_back(memory);
    return memory;
  }

  void* upload(u32 port, std::string_view bytes) {
    void* memory = allocate(port, bytes.size());
    if (memory != nullptr) ports_[port](memory, bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE);
    return memory;
  }

  void* uploadList(const Argument& argument, std::span<void* const> tensors) {
    std::vector<u64> addresses;
    for (void* tensor : tensors) addresses.push_back(std::bit_cast<u64>(tensor));
    return upload(argument.port, tensorListBytes(argument.tensors, addresses));
  }

  void place(const Argument& argument) {
    if (argument.sameAs >= 0) {
      tensors_.push_back(tensors_[argument.sameAs]);
      pointers_.push_back(pointers_[argument.sameAs]);
      return;
    }
    std::vector<void*>& tensors = tensors_.emplace_back();
    const ElementType& type = *findElementType(argument.type);
    for (const Shape& shape : argument.tensors) {
      tensors.push_back(argument.uploaded ? upload(argument.port, contentsOf(type, shape, argument.fill))
                                          : allocate(argument.port, bytesOf(type, shape)));
    }
    pointers_.push_back(tensors.empty()   ? nullptr
                        : argument.isList ? uploadList(argument, tensors)
                                          : tensors[0]);
  }

  void download(const Argument& argument, std::span<void* const> tensors) const {
    for (size_t i = 0; i < tensors.size(); ++i) {
      if (tensors[i] == nullptr) continue;
      std::string bytes(bytesOf(*findElementType(argument.type), argument.tensors[i]), '\0');
      ports_[argument.port](bytes.data(), tensors[i], bytes.size(), ACL_MEMCPY_DEVICE_TO_HOST);
    }
  }

  const Launch& launch_;
  const AtPort* ports_;
  LaunchKernel launchKernel_;
  std::vector<void*> allocations_;
  std::vector<std::vector<void*>> tensors_;  // these two by argument
  std::vector<void*> pointers_;
};

void note(const LaunchList& list, const LaunchOutcome& outcome) {
  if (list.outcomeFile.empty()) return;
  if (!(std::ofstream(list.outcomeFile, std::ios::app | std::ios::binary)
        << encoded(encoded(outcome)) << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + list.outcomeFile);
}

// They would tell the user nothing, and to name them the runtime would read the debug information of every
// library, which takes as long as hundreds of small cases.
void leaveOwnFramesOutOfStacks() {
  static constexpr const char* kEveryPath[] = {"", nullptr};
  static const NpusanInterpreter interpreter{"npusan op", &interpreter, kEveryPath,
                                             [](NpusanFrameVisitor, void*) {}};
  npusanSetInterpreter(&interpreter);
}

// A workspace starts with 16 MiB for the system, which few kernels touch. Left to itself, the C library
// would soon take it from the heap, and clear it for each case.
void mapWorkspacesAnew() {
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

// It is shared with the process that runs the cases.
struct Position {
  bool hasNext(const LaunchList& list) const {
    return next < list.launches.size() && (next == 0 || Clock::now() < end);
  }

  Clock::time_point end;
  u32 next = 0;
  bool inCase = false;
};

// Until the list ends or the device fails.
void runFrom(const LaunchList& list, Position& position) {
  aclrtStream stream = nullptr;
  leaveOwnFramesOutOfStacks();
  mapWorkspacesAnew();
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  for (bool healthy = true; healthy && position.hasNext(list);) {
    LaunchOutcome outcome{position.next++};
    position.inCase = true;
    const Launch& launch = list.launches[outcome.index];
    setenv(environment::kTest, launch.name.c_str(), 1);
    alarm(launch.limitSeconds);
    const Clock::time_point start = Clock::now();
    CaseRun run(launch);
    const u64 reached = __npusan_reached_counters();
    healthy = run.run(stream);
    outcome.microseconds = (Clock::now() - start) / std::chrono::microseconds(1);
    outcome.reachedNewCode = __npusan_reached_counters() > reached;
    alarm(0);
    position.inCase = false;
    note(list, outcome);
  }
}

// A case that crashes or hangs costs only its own process.
int runAll(const LaunchList& list) {
  setenv(environment::kCounts, list.countsFolder.c_str(), 1);
  const Clock::time_point end = list.milliseconds == 0
                                    ? Clock::time_point::max()
                                    : Clock::now() + std::chrono::milliseconds(list.milliseconds);
  Position& position =
      *new (mmap(nullptr, sizeof(Position), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
          Position{end};
  while (position.hasNext(list)) {
    const pid_t child = fork();
    if (child == 0) return runFrom(list, position), 0;
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) return 1;
    if (WIFSIGNALED(status) && std::exchange(position.inCase, false)) {
      note(list, {position.next - 1, WTERMSIG(status)});
    } else if (status != 0) {
      return 1;
    }
  }
  return 0;
}

}  // namespace
}  // namespace npusan::op

int main(int argc, char** argv) try {
  using namespace npusan::op;
  std::ostringstream list;
  if (argc != 2 || !(list << std::ifstream(argv[1], std::ios::binary).rdbuf()))
    throw std::runtime_error("this program is for `npusan op`");
  return runAll(decoded<LaunchList>(list.str()));
} catch (const std::exception& error) {
  std::cerr << "npusan-op-launch: " << error.what() << '\n';
  return 1;
}
