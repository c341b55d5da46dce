#include "emulator/threads/lane_stack.h"

#include <sys/mman.h>

#include <bit>
#include <cerrno>
#include <system_error>

#include "recorder/records/threads.h"

namespace npusan::model {
namespace {

constexpr u64 kWarpStackBytes = kWarpLanes * WarpStacks::kLaneBytes;

// Kernels run under the process's lock, and possibly after the destructors of statics.
std::vector<u8*>& spareStacks() {
  static auto& spare = *new std::vector<u8*>;
  return spare;
}

}  // namespace

WarpStacks::WarpStacks() {
  if (!spareStacks().empty()) {
    bytes_ = spareStacks().back();
    spareStacks().pop_back();
    return;
  }
  void* mapping = mmap(nullptr, kWarpStackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot map the stacks of a warp");
  madvise(mapping, kWarpStackBytes, MADV_NOHUGEPAGE);
  bytes_ = static_cast<u8*>(mapping);
}

WarpStacks::~WarpStacks() { spareStacks().push_back(bytes_); }

PointerRange WarpStacks::all() const { return {std::bit_cast<u64>(bytes_), kWarpStackBytes}; }

StackPoint WarpStacks::start(u32 lane, StackEntry* entry) const {
  constexpr u64 kUsualFrames = 8192;
  return startOfStack(topOf(lane), topOf(lane) - kUsualFrames, entry);
}

}  // namespace npusan::model
