// What code from npusan-cc calls, besides the intrinsics, their hooks and ACL.
#pragma once

#include <pthread.h>

#include "plugin/abi/mem_info.h"
#include "plugin/abi/print_operand.h"
#include "recorder/records/threads.h"

namespace npusan::model {

struct Kernel {
  using Entry = void (*)(const void* arguments);
  const char* name;
  Entry vectorEntry;
  Entry cubeEntry;
  u8 cubesPerBlock;
  u8 vectorsPerBlock;
  Chip chip;
  bool instrumented;
  bool autoSync;
  bool dropsCache;  // its end does not write the data cache back
  u32 stackBytes;   // 0 unless the compiler was told
  u32 reservedUbBytes;
  bool batchMode;  // it starts only when all the cores that it needs are free
  bool hasThreads;
  bool namesUb;  // it has a static or a dynamic array there
  u32 staticUbBytes;
  u32 launchBounds;  // of a pure SIMT kernel, or else 0
};

// One member of what a kernel's entry takes. It is a parameter, or half of a small struct.
struct ArgumentPiece {
  u32 parameter;
  u32 parameterStart;  // among the arguments as the chip lays them out
  u32 parameterBytes;
  u32 offset;  // in the parameter
  u32 bytes;
  u32 packedAt;  // in what the entry takes
};

}  // namespace npusan::model

#pragma GCC visibility push(default)
extern "C" {

// At start-up. The first returns the id of the module's first site.
npusan::u64 __npusan_register_sites(const char* table, npusan::u64 bytes, npusan::u64 sites);
// For ordinary C++, which does not by itself put a program under the checker.
npusan::u64 __npusan_register_host_sites(const char* table, npusan::u64 bytes, npusan::u64 sites);
// Takes an encoded CounterTable, and returns the module's counters, or null if nothing is to be counted.
npusan::u64* __npusan_register_counters(const char* table, npusan::u64 bytes, npusan::u64 counters);
void __npusan_register_kernel(const npusan::model::Kernel* kernel, const void* stub, const char* symbol,
                              const npusan::model::ArgumentPiece* pieces, npusan::u64 count,
                              npusan::u64 packedBytes);
// For each module of device code, named by an address in it. A size of 0 is not known.
void __npusan_register_module(const npusan::u8* module, npusan::u32 chip);
void __npusan_register_variable(const npusan::u8* module, const npusan::u8* address, npusan::u64 size);
// At dlclose, and at exit.
void __npusan_unregister_module(const npusan::u8* module);

// The host's call stack: a function reads its depth once, and sets that slot around each call.
npusan::u64 __npusan_host_depth();
void __npusan_host_call(npusan::u64 depth, npusan::u64 site);
void __npusan_host_return(npusan::u64 depth);

// The order among host threads: see host_threads.h.
void __npusan_host_synchronise();
void __npusan_host_locked(const void* mutex);
void __npusan_host_unlock(const void* mutex);
void __npusan_host_joined();
npusan::u32 __npusan_host_enter_unseen();
void __npusan_host_leave_unseen(npusan::u32 wasUnseen);
npusan::u32 __npusan_host_enter_seen();
void __npusan_host_leave_seen(npusan::u32 wasUnseen);
void __npusan_host_begin_start();
void __npusan_host_finish_start(const pthread_t* child);

// A launch is a call of the kernel's stub, and then of the launch configuration.
void __npusan_stage_kernel(const npusan::model::Kernel* kernel, const npusan::u8* arguments,
                           npusan::u64 size);
void __npusan_start_launch(npusan::u32 blocks, void* stream);
// The same on a chip that has threads, and for a pure SIMT kernel.
void __npusan_start_sized_launch(npusan::u32 blocks, npusan::u64 dynamicUbBytes, void* stream);
void __npusan_start_grid(npusan::Dim3 blocks, npusan::Dim3 threads, npusan::u64 dynamicUbBytes, void* stream);

// Code that the records do not cover: see compiler_pass/lower/unseen_code.h and ir/gaps.h. `name` is null for
// a call through a pointer.
void __npusan_register_function(const void* address, const char* name, npusan::u32 forDevice);
void __npusan_model_call(const void* callee, const char* name, const char* place);
void __npusan_model_enter_uninstrumented(const char* name);
void __npusan_model_catch_up();
void __npusan_model_gap(const char* cause, npusan::u32 hidesEffects);

// From kernels. Spaces are numbered as Space.
npusan::MemInfo* __npusan_mem_info();
void* __npusan_model_locate(npusan::u32 space, npusan::u64 address, npusan::u64 size, npusan::u32 forWriting);
void __npusan_model_copy(npusan::u32 dstSpace, npusan::u64 dst, npusan::u64 size, npusan::u32 srcSpace,
                         npusan::u64 src);
void __npusan_model_fill(npusan::u32 space, npusan::u64 address, npusan::u64 size, npusan::u32 value);
// This core's copy of a __BLOCK_LOCAL__ variable.
void* __npusan_model_core_variable(npusan::u8* global, npusan::u64 size, npusan::u64 alignment,
                                   void (*initialise)(npusan::u8* copy));
// Before an effect that the model does not see, and so could not undo.
void __npusan_model_insist_on_turn();
void __npusan_model_poll(npusan::u32 endless);
void __npusan_model_may_wait();
void __npusan_model_polled_ssbuffer(npusan::u64 address);
npusan::u64 __npusan_model_block_index();
npusan::u64 __npusan_model_block_count();
int __npusan_print(const npusan::PrintOperand* formatAndOperands, npusan::u64 count);
void __npusan_print_core();
void __npusan_print_failure(const char* condition, const char* file, npusan::u32 line, const char* function);
double __npusan_small_float_value(npusan::u32 format, npusan::u32 bits);
void __npusan_peek(void* value, npusan::u32 space, npusan::u64 address, npusan::u64 size);
}
#pragma GCC visibility pop
