// Starting threads, and what they do together.
#pragma once
#pragma clang system_header

// Nothing defines these: the compiler pass reads them from the thread that runs the code.
extern const dim3 threadIdx __asm__("__npusan_thread_idx") __attribute__((weak));
extern const dim3 blockIdx __asm__("__npusan_thread_block_idx") __attribute__((weak));
extern const dim3 blockDim __asm__("__npusan_thread_block_dim") __attribute__((weak));
extern const dim3 gridDim __asm__("__npusan_thread_grid_dim") __attribute__((weak));
constexpr int32_t warpSize = 32;

// The compiler pass turns these into the functions of plugin/abi/threads.h.
extern "C" {
uint64_t __npusan_warp_call(uint32_t operation, uint64_t value, uint32_t operand, uint32_t width) noexcept;
void __npusan_threads_barrier() noexcept;
void __npusan_threads_fence(uint32_t wholeDevice) noexcept;
void __npusan_launch_threads(const void* function, void (*body)(const void*), const void* arguments,
                             uint32_t size, uint32_t x, uint32_t y, uint32_t z) noexcept;
uint64_t __npusan_model_shared_bytes() noexcept;
}

namespace __npusan {

// The same as WarpOperation in plugin/abi/threads.h.
enum WarpOperation : uint32_t {
  kBallot,
  kShuffle,
  kShuffleUp,
  kShuffleDown,
  kShuffleXor,
  kSum,
  kMaximum,
  kMinimum
};

template <class T>
__NPUSAN_BUILT_IN T warpCall(WarpOperation operation, T value, uint32_t operand = 0, uint32_t width = 32) {
  static_assert(sizeof(T) <= sizeof(uint64_t), "lanes exchange at most 8 bytes");
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  bits = __npusan_warp_call(operation, bits, operand, width);
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

// Numbered as Type in recorder/chip/hardware.h.
template <class T>
__NPUSAN_BUILT_IN T reduce(WarpOperation operation, T value) {
  static_assert(__is_same(T, half) || __is_same(T, int32_t) || __is_same(T, uint32_t) || __is_same(T, float));
  return warpCall(operation, value,
                  __is_same(T, half)      ? 6
                  : __is_same(T, int32_t) ? 8
                  : __is_same(T, float)   ? 10
                                          : 9);
}

template <class Body>
__attribute__((nodebug)) void runThread(const void* body) {
  (*static_cast<const Body*>(body))();
}

}  // namespace __npusan

namespace cce {

using ::dim3;

template <auto Function, class... Arguments>
__NPUSAN_BUILT_IN void async_invoke(dim3 threads, Arguments... arguments) {
  const auto body = [=]() __attribute__((nodebug)) { Function(arguments...); };
  __npusan_launch_threads((const void*)Function, __npusan::runThread<decltype(body)>, &body, sizeof body,
                          threads.x, threads.y, threads.z);
}

}  // namespace cce

__NPUSAN_BUILT_IN void __sync_workitems() { __npusan_threads_barrier(); }
__NPUSAN_BUILT_IN void __threadfence() { __npusan_threads_fence(1); }
__NPUSAN_BUILT_IN void __threadfence_block() { __npusan_threads_fence(0); }
__NPUSAN_BUILT_IN int64_t __cce_simt_get_CLOCK64() { return get_sys_cnt(); }

__NPUSAN_BUILT_IN int32_t laneid() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % warpSize;
}
__NPUSAN_BUILT_IN int32_t lanemask_eq() { return 1U << laneid(); }
__NPUSAN_BUILT_IN int32_t lanemask_lt() { return (1U << laneid()) - 1; }
__NPUSAN_BUILT_IN int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
__NPUSAN_BUILT_IN int32_t lanemask_gt() { return ~lanemask_le(); }
__NPUSAN_BUILT_IN int32_t lanemask_ge() { return ~lanemask_lt(); }

__NPUSAN_BUILT_IN uint32_t __ballot(int32_t vote) {
  return __npusan::warpCall<uint32_t>(__npusan::kBallot, vote != 0);
}
__NPUSAN_BUILT_IN uint32_t __activemask() { return __ballot(1); }
__NPUSAN_BUILT_IN int32_t __any(int32_t vote) { return __ballot(vote) != 0; }
__NPUSAN_BUILT_IN int32_t __all(int32_t vote) { return __ballot(vote == 0) == 0; }
__NPUSAN_BUILT_IN int32_t __uni(int32_t vote) { return !__any(vote) | __all(vote); }

// Without a width, the operand holds the lane in its low byte and 32 less the width from bit 16.
#define __NPUSAN_SHUFFLE(name, operation)                                          \
  template <class T>                                                               \
  __NPUSAN_BUILT_IN T name(T value, int32_t lane, int32_t width) {                 \
    return __npusan::warpCall(__npusan::operation, value, lane, width);            \
  }                                                                                \
  template <class T>                                                               \
  __NPUSAN_BUILT_IN T name(T value, int32_t packed) {                              \
    return name(value, packed & 0xff, warpSize - (packed >> 16 & (warpSize - 1))); \
  }
__NPUSAN_SHUFFLE(__shfl, kShuffle)
__NPUSAN_SHUFFLE(__shfl_up, kShuffleUp)
__NPUSAN_SHUFFLE(__shfl_down, kShuffleDown)
__NPUSAN_SHUFFLE(__shfl_xor, kShuffleXor)
#undef __NPUSAN_SHUFFLE

template <class T>
__NPUSAN_BUILT_IN T __reduce_add(T value) {
  return __npusan::reduce(__npusan::kSum, value);
}
template <class T>
__NPUSAN_BUILT_IN T __reduce_max(T value) {
  return __npusan::reduce(__npusan::kMaximum, value);
}
template <class T>
__NPUSAN_BUILT_IN T __reduce_min(T value) {
  return __npusan::reduce(__npusan::kMinimum, value);
}

__NPUSAN_BUILT_IN void __trap() { trap(); }

// UB less the threads' data cache.
__NPUSAN_BUILT_IN uint64_t get_shmem_sz() { return __npusan_model_shared_bytes(); }

// A better match than the library's own, as in npusan_debug.h.
namespace __asc_simt_vf {

enum class DumpType : uint32_t;
inline void simt_printf_impl(DumpType, __gm__ const char* format) { __npusan::print(format); }
template <class First, class... Rest>
void simt_printf_impl(DumpType, __gm__ const char* format, First&& first, Rest&&... rest) {
  __npusan::print(format, first, rest...);
}

}  // namespace __asc_simt_vf
