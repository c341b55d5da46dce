// What the vendor's compiler predefines for SIMT code.
#pragma once
#pragma clang system_header

#define __NPUSAN_HAS_THREADS

#undef __simt_callee__
#define __simt_callee__ __attribute__((annotate("npusan.device"), annotate("npusan.thread")))
#define __simt_vf__ __simt_callee__
#define __callee__
#define __launch_bounds__(threads) __attribute__((annotate("npusan.launch_bounds", threads)))
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
#define __maxnreg__(registers) \
  __launch_bounds__((registers) <= 16 ? 2048 : (registers) <= 32 ? 1024 : (registers) <= 64 ? 512 : 256)
#define __align__(bytes) __attribute__((aligned(bytes)))

// npusan-cc puts this on the functions of Ascend C's SIMT headers: see driver/library/thread_library.h.
#ifdef __NPU_HOST__
#define __NPUSAN_THREAD_API __simt_callee__ __attribute__((enable_if(false, "only threads can call it")))
#else
#define __NPUSAN_THREAD_API __simt_callee__ __NPUSAN_PREFERRED
#endif

// The vendor's compiler looks names up in the namespace of the calling function's unit.
namespace __asc_simt_vf {
inline namespace __api {}
}  // namespace __asc_simt_vf
#ifndef __NPU_HOST__
using namespace __asc_aicore;
#endif
using namespace __asc_simt_vf::__api;

// Each of these needs those before it.
// clang-format off
#include "types.h"
#include "threads.h"
#include "memory.h"
#include "arithmetic.h"
#include "conversions.h"
#include "pairs.h"
// clang-format on

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#include "pure.h"
#else
// Anything but a number stands for no dynamic memory.
struct __npusan_dynamic_ub {
  template <class T>
  constexpr __npusan_dynamic_ub(const T& given) {
    if constexpr (std::is_convertible_v<T, uint64_t>) bytes = given;
  }
  uint64_t bytes = 0;
};
void __npusan_launch(uint32_t blocks, __npusan_dynamic_ub = 0,
                     void* stream = nullptr) __asm__("__npusan_start_sized_launch");
#endif
