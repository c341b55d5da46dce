// What the vendor's build puts before an operator's kernel file. `npusan op` defines the NPUSAN_* macros.
#pragma once
#pragma clang system_header

#undef TILING_KEY_VAR
#ifdef NPUSAN_CONSTANT_KEY
#define TILING_KEY_VAR NPUSAN_CONSTANT_KEY
#else
// One build serves the keys of NPUSAN_IS_BUILT. Clang drops the branches of the others.
__BLOCK_LOCAL__ inline uint64_t npusan_tiling_key;
#define TILING_KEY_VAR npusan_tiling_key
#undef TILING_KEY_IS
#define TILING_KEY_IS(key) (NPUSAN_IS_BUILT(key) && TILING_KEY_VAR == (key))
#endif

// Only where the compiler is not in its mode for direct launches does Ascend C make DT_FLOAT and FORMAT_ND
// macros, which #if can compare. The library needs both readings of the header.
#if __has_include(<kernel_type.h>)
#include <kernel_type.h>
#pragma push_macro("__NPU_DEVICE__")
#undef __NPU_DEVICE__
#undef KERNEL_TYPE_H
#include <kernel_type.h>
#pragma pop_macro("__NPU_DEVICE__")
#endif

#if __has_include(<kernel_tiling/kernel_tiling.h>)
#include <kernel_tiling/kernel_tiling.h>
#endif

// The kernel's type has been read from the source, and is given to the entry.
#undef KERNEL_TASK_TYPE_DEFAULT
#define KERNEL_TASK_TYPE_DEFAULT(type)

// The tiling data is copied as bytes, so no constructor runs.
template <class Tiling>
struct npusan_tiling_copy {
  __aicore__ explicit npusan_tiling_copy(const __gm__ void* source) {
    __builtin_memcpy(bytes, (const void*)source, sizeof bytes);
  }
  __aicore__ Tiling& get() { return *reinterpret_cast<Tiling*>(bytes); }

  alignas(8) unsigned char bytes[sizeof(Tiling)];
};

#define GET_TILING_DATA_WITH_STRUCT(type, name, source) \
  npusan_tiling_copy<type> name##_copy(source);         \
  type& name = name##_copy.get();
#define GET_TILING_DATA(name, source) GET_TILING_DATA_WITH_STRUCT(NPUSAN_TILING_STRUCT, name, source)
#define GET_TILING_DATA_MEMBER(type, member, name, source)                                             \
  npusan_tiling_copy<decltype(type::member)> name##_copy((source) + __builtin_offsetof(type, member)); \
  decltype(type::member)& name = name##_copy.get();

#define __tiling_data_ptr__ __gm__ const
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, source) \
  __tiling_data_ptr__ type* name = (__tiling_data_ptr__ type*)(source);
#define COPY_TILING_WITH_STRUCT(type, source, name) \
  npusan_tiling_copy<type> name##_copy(source);     \
  const type* name = &name##_copy.get();
#define COPY_TILING_WITH_ARRAY(type, count, source, name) \
  npusan_tiling_copy<type[count]> name##_copy(source);    \
  const type(*name)[count] = &name##_copy.get();

// The user's entry becomes a function that the kernel of npusan_operator_entry.h calls.
#pragma push_macro("__global__")
#undef __global__
#define __global__ inline
