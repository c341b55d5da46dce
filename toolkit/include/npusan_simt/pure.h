// Pure SIMT: threads run all device code, and its pointers are generic.
#pragma once
#pragma clang system_header

#undef __aicore__
#define __aicore__ __simt_callee__
#undef __global__
#define __global__ __attribute__((annotate("npusan.kernel"), annotate("npusan.thread"), used)) __vector__

#undef __gm__
#define __gm__
#undef __ubuf__
#define __ubuf__
#undef __npusan_ub_variable
#define __npusan_ub_variable __attribute__((section("npusan.ub")))

void __npusan_launch(dim3 blocks, dim3 threads, size_t dynamicUbBytes = 0,
                     void* stream = nullptr) __asm__("__npusan_start_grid");

// The same as kGenericUb in recorder/records/threads.h.
constexpr size_t __npusan_generic_ub = size_t{1} << 56;
extern "C" uint32_t __npusan_space_of(const void* pointer) noexcept;

__NPUSAN_BUILT_IN unsigned __isLocal(const void* pointer) { return __npusan_space_of(pointer) == 0; }
__NPUSAN_BUILT_IN unsigned __isGlobal(const void* pointer) {
  return __npusan_space_of(pointer) == __npusan::kGM;
}
__NPUSAN_BUILT_IN unsigned __isUbuf(const void* pointer) {
  return __npusan_space_of(pointer) == __npusan::kUB;
}
__NPUSAN_BUILT_IN size_t __cvta_generic_to_local(const void* pointer) { return (size_t)pointer; }
__NPUSAN_BUILT_IN size_t __cvta_generic_to_global(const void* pointer) { return (size_t)pointer; }
__NPUSAN_BUILT_IN size_t __cvta_generic_to_ubuf(const void* pointer) {
  return (size_t)pointer - __npusan_generic_ub;
}
__NPUSAN_BUILT_IN void* __cvta_local_to_generic(size_t address) { return (void*)address; }
__NPUSAN_BUILT_IN void* __cvta_global_to_generic(size_t address) { return (void*)address; }
__NPUSAN_BUILT_IN void* __cvta_ubuf_to_generic(size_t address) {
  return (void*)(address + __npusan_generic_ub);
}
