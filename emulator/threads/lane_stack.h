// A stack of its own for a thread. A warp changes stacks for each lane at each access, so unlike a Fiber this
// makes no system call.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "plugin/abi/mem_info.h"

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
      "ldp x2, x16, [%1]; mov sp, x2; br x16\n"
      "1: hint #36; ldp x19, x29, [sp], #16"
      : "+r"(saved), "+r"(next)
      :
      : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",
        "x17", "x18", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30", "v0", "v1", "v2",
        "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17",
        "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31",
        "memory", "cc");
#else
#error "threads need a way to change stacks on this processor"
#endif
}

// The stacks of one warp. They come from a pool, as most warps end before the next begins.
class WarpStacks {
 public:
  // Not a power of two, or the lanes' frames would compete for the same lines of the host's cache.
  static constexpr u64 kLaneBytes = (128U << 10U) + 320;

  WarpStacks();
  WarpStacks(const WarpStacks&) = delete;
  WarpStacks& operator=(const WarpStacks&) = delete;
  ~WarpStacks();

  PointerRange all() const;
  u8* topOf(u32 lane) const { return bytes_ + (lane + 1) * kLaneBytes; }
  // `entry` must not return.
  StackPoint start(u32 lane, void (*entry)()) const;

 private:
  u8* bytes_;
};

}  // namespace npusan::model
