// The CCE dialect in standard Clang. npusan-cc includes this before every source file in that dialect.
#pragma once
#pragma clang system_header

#include <stddef.h>
#include <stdint.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>

// Where code runs. The compiler pass reads these annotations.
#define __global__ __attribute__((annotate("npusan.kernel"), used))
#define __aicore__ __attribute__((annotate("npusan.device")))
#define __npusan_core_ratio(cubes, vectors) annotate("npusan.cores", cubes, vectors)
#define __npusan_aic __npusan_core_ratio(1, 0)
#define __npusan_aiv __npusan_core_ratio(0, 1)
#define __mix__(cubes, vectors) __attribute__((__npusan_core_ratio(cubes, vectors)))
#define __vector__ __mix__(0, 1)
#define __cube__ __mix__(1, 0)
#define __schedmode__(mode) __attribute__((annotate("npusan.schedule_mode", mode)))
#define __host__ __attribute__((annotate("npusan.host")))
#define __host_aicore__
#define __simd_callee__ __aicore__
#define __simd_vf__ __aicore__ __attribute__((annotate("npusan.vector_function")))
#define __BLOCK_LOCAL__ __attribute__((annotate("npusan.per_core")))
#define __WORKGROUP_LOCAL__ __BLOCK_LOCAL__
#define __kfc_workspace__ __attribute__((annotate("npusan.workspace", __NPUSAN_SYSTEM_WORKSPACE_MIB__ << 20)))
#define no_sanitize(...) annotate("npusan.no_sanitize", __VA_ARGS__)

extern "C" void __npusan_kernel_type(const char* name) noexcept;
#define __PLUGIN__KERNEL_TASK_TYPE_DEFAULT_DEFINED__
#define KERNEL_TASK_TYPE_DEFAULT(type) __npusan_kernel_type(#type)

// Any pointer converts to this address space. Launches pass host pointers as GM pointers, and the library
// passes string literals. The vendor's host compiler ignores the qualifier.
#ifdef __NPUSAN_GM_IS_SPACE__
#define __gm__ __attribute__((opencl_generic))
#else
#define __gm__
#endif
#define __cbuf__ __attribute__((address_space(2)))
#define __ca__ __attribute__((address_space(3)))
#define __cb__ __attribute__((address_space(4)))
#define __cc__ __attribute__((address_space(5)))
#define __ubuf__ __attribute__((address_space(6)))
#define __npusan_ub_variable
#define __npusan_unset __attribute__((loader_uninitialized))
#define __ssbuf__ __attribute__((address_space(13)))
#define __biasbuf__ __attribute__((address_space(7)))
#define __fbuf__ __attribute__((address_space(8)))

// Hints to the vendor's compiler.
#define __no_simd_vf_fusion__
#define __simt_callee__
#define __sync_alias__
#define __sync_noalias__
#define __check_sync_alias__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __disable_kernel_type_autoinfer__
#define __forceinline__ inline __attribute__((always_inline))
#define vf_name(...)
#define vf_kind(...)

// Functions on tiles. Unless the vendor's compiler places the tiles, a tile's data is its pointer.
#define __tf__
#define __in__
#define __out__
#define __cce_get_tile_ptr(...) (__VA_ARGS__)

// Host code sees the intrinsics too, though it has no __NPU_ARCH__.
#ifndef __NPUSAN_ARCH__
#define __NPUSAN_ARCH__ __NPU_ARCH__
#endif

// Each of these needs those before it.
// clang-format off
#include "npusan_types.h"
#include "npusan_intrinsics.h"
#include "npusan_builtins.h"
#include "npusan_debug.h"
#if __NPUSAN_ARCH__ == 3510
#include "npusan_registers/types.h"
#include "npusan_registers/arithmetic.h"
#include "npusan_registers/masks.h"
#include "npusan_registers/transfers.h"
#include "npusan_registers/debug.h"
#include "npusan_simt/simt.h"
#elif defined(__NPU_COMPILER_INTERNAL_PURE_SIMT__)
#error "--enable-simt needs a chip that has threads: add --npu-arch=dav-3510"
#endif
// clang-format on

// `kernel<<<config>>>(arguments)` is rewritten to `kernel(arguments) __npusan_then_launch(config)`. The macro
// keeps the comma from parting the arguments of another.
#define __npusan_then_launch(...) , ::__npusan_launch(__VA_ARGS__)
struct __npusan_ignored {
  template <class T>
  constexpr __npusan_ignored(const T&) {}
};
#ifndef __NPUSAN_HAS_THREADS
void __npusan_launch(uint32_t blocks, __npusan_ignored = 0,
                     void* stream = nullptr) __asm__("__npusan_start_launch");
#endif

// `__npusan_argument() = x` is x, except that a void* then converts to any pointer.
struct __npusan_argument {
  struct any_pointer {
    template <class T>
    operator T*() const {
      return (T*)pointer;
    }
    const void* pointer;
  };
  template <class T>
  T&& operator=(T&& argument) const {
    return static_cast<T&&>(argument);
  }
  any_pointer operator=(void* argument) const { return {argument}; }
  any_pointer operator=(const void* argument) const { return {argument}; }
#ifdef __NPUSAN_OLDER_LAUNCH__
  // In the older ascendc_library every pointer does, and a struct is given by its address.
  template <class Pointee>
  struct pointer_or_struct : any_pointer {
    template <class T,
              std::enable_if_t<std::is_class_v<T> && std::is_same_v<const T, const Pointee>, int> = 0>
    operator T() const {
      return *(const T*)pointer;
    }
  };
  template <class T>
  pointer_or_struct<T> operator=(T* argument) const {
    return {{(const void*)argument}};
  }
#endif
};
