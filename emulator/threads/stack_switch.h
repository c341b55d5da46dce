// Goes on with code that has a stack of its own, with no system call.
#pragma once

#include "recorder/base/reflection.h"

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#endif

namespace npusan::model {

// Where code has stopped. Its other registers are on its stack.
struct StackPoint {
  void* stack;
  void* code;
};

// Notes in `from` where to go on, and goes on at `to`.
[[gnu::always_inline]] inline void switchStacks(StackPoint& from, const StackPoint& to) {
#if defined(__x86_64__)
  StackPoint* saved = &from;
  const StackPoint* next = &to;
  // The compiler may keep data in the 128 bytes below the stack pointer.
  asm volatile(
      "leaq -128(%%rsp), %%rsp; pushq %%rbp; pushq %%rbx\n"
      "leaq 1f(%%rip), %%rax; movq %%rsp, (%0); movq %%rax, 8(%0)\n"
      "movq (%1), %%rsp; jmpq *8(%1)\n"
      "1: popq %%rbx; popq %%rbp; leaq 128(%%rsp), %%rsp"
      : "+D"(saved), "+S"(next)
      :
      : "rax", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1", "xmm2",
        "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",
        "xmm15", "memory", "cc");
#elif defined(__aarch64__)
  register StackPoint* saved asm("x0") = &from;
  register const StackPoint* next asm("x1") = &to;
  asm volatile(
      "stp x19, x29, [sp, #-16]!\n"
      "mov x2, sp; adr x3, 1f; stp x2, x3, [%0]\n"
      "ldp x2, x16, [%1]; mov sp, x2; mov x30, xzr; br x16\n"
      "1: hint #36; ldp x19, x29, [sp], #16"
      : "+r"(saved), "+r"(next)
      :
      : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",
        "x17", "x18", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30", "v0", "v1", "v2",
        "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17",
        "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31",
        "memory", "cc");
#else
#error "the model needs a way to change stacks on this processor"
#endif
}

// It gets the operands of the switch that starts it, and must not return.
using StackEntry = void(StackPoint* from, const StackPoint* to);

// Earlier code may have left frames that never returned, down to `deepest`.
inline StackPoint startOfStack(u8* top, [[maybe_unused]] void* deepest, StackEntry* entry) {
#if __has_feature(address_sanitizer)
  ASAN_UNPOISON_MEMORY_REGION(deepest, top - static_cast<u8*>(deepest));
#endif
  // As after a call, with a null return address to end a backtrace.
  auto* stack = reinterpret_cast<u64*>(top) - 2;
#if defined(__x86_64__)
  *--stack = 0;
#endif
  return {stack, reinterpret_cast<void*>(entry)};
}

}  // namespace npusan::model
