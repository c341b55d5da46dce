// What the vendor's compiler predefines for SIMT code.
#pragma once
#pragma clang system_header

#define __simt_vf__ __aicore__
#define __callee__
#define __launch_bounds__(threads) __attribute__((annotate("npusan.launch_bounds", threads)))
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
#define __maxnreg__(registers) \
  __launch_bounds__((registers) <= 16 ? 2048 : (registers) <= 32 ? 1024 : (registers) <= 64 ? 512 : 256)

// The vendor's compiler looks names up in the namespace of the calling function's unit.
using namespace __asc_aicore;

// Each of these needs those before it.
// clang-format off
#include "types.h"
#include "threads.h"
#include "memory.h"
#include "arithmetic.h"
// clang-format on
