// What SIMT code from npusan-cc calls. Each `step` holds a thread until the lanes of its warp that can reach
// the same `position` have done so. Positions rise along every path of a function but its back edges, so the
// lanes at the lowest go first, and branches rejoin. A site is 0 in code that is not instrumented.
#pragma once

#include "recorder/records/threads.h"

namespace npusan::model {

// What a thread has, unless the program asks for more.
constexpr u32 kDefaultThreadStackBytes = 1152;

// The same numbers are in toolkit/include/npusan_simt/threads.h. The operand of a reduction is its Type.
enum class WarpOperation : u8 { Ballot, Shuffle, ShuffleUp, ShuffleDown, ShuffleXor, Sum, Maximum, Minimum };

// A value, and the number of the unset variable that it comes from or 0.
struct LaneValue {
  static constexpr u64 kFromInactiveLane = 256;
  u64 bits;
  u64 unset;
};

// What the compiler pass knows of a function that threads start in.
struct ThreadCode {
  u32 launchBounds;
  u32 hasFences;
};

// threadIdx, blockIdx, blockDim and gridDim.
struct ThreadIndices {
  Dim3 thread;
  Dim3 block;
  Dim3 threads;
  Dim3 blocks;
};

}  // namespace npusan::model

#pragma GCC visibility push(default)
extern "C" {

// From the scalar unit.
void __npusan_start_threads(npusan::u64 site, npusan::model::ThreadCode code, void (*body)(const void*),
                            const void* arguments, npusan::u32 size, npusan::u32 x, npusan::u32 y,
                            npusan::u32 z);
// A pure SIMT kernel begins with this. It starts threads that enter the kernel again, and gives them 0.
npusan::u32 __npusan_start_grid_threads(npusan::u64 site, npusan::model::ThreadCode code);
npusan::u64 __npusan_model_shared_bytes();
npusan::u64 __npusan_model_dynamic_ub();

// Steps. Spaces are numbered as Space, and `op` as ThreadOp.
void* __npusan_step_access(npusan::u64 site, npusan::u32 position, npusan::u32 op, npusan::u32 space,
                           npusan::u64 address, npusan::u64 size);
// Takes two positions.
void __npusan_step_copy(npusan::u64 site, npusan::u32 position, npusan::u32 dstSpace, npusan::u64 dst,
                        npusan::u64 size, npusan::u32 srcSpace, npusan::u64 src);
void __npusan_step_fill(npusan::u64 site, npusan::u32 position, npusan::u32 space, npusan::u64 address,
                        npusan::u64 size, npusan::u32 value);
npusan::model::LaneValue __npusan_step_warp_call(npusan::u64 site, npusan::u32 position,
                                                 npusan::u32 operation, npusan::u64 value,
                                                 npusan::u32 operand, npusan::u32 width, npusan::u32 unset);
void __npusan_step_barrier(npusan::u64 site, npusan::u32 position);
void __npusan_step_fence(npusan::u64 site, npusan::u32 position, npusan::u32 wholeDevice);
void __npusan_step_flush(npusan::u64 site, npusan::u32 position, npusan::u64 address,
                         npusan::u32 entireCache);
void __npusan_step_trap(npusan::u64 site, npusan::u32 position);
// At the end of a turn of a loop.
void __npusan_step_join(npusan::u64 site, npusan::u32 position);
// Around a call that was not inlined.
void __npusan_step_call(npusan::u64 site, npusan::u32 position);
void __npusan_thread_return();
// Local arrays of this size are in use.
void __npusan_step_stack(npusan::u64 site, npusan::u32 position, npusan::u64 bytes);

void __npusan_thread_indices(npusan::model::ThreadIndices* indices);
npusan::u32 __npusan_space_of(const void* pointer);
npusan::u32 __npusan_real_to_bits(long double value, npusan::u32 type, npusan::u32 rounding,
                                  npusan::u32 saturates);
float __npusan_bits_to_real(npusan::u32 bits, npusan::u32 type);
// It has the parameters of the hook `unset_value`.
void __npusan_thread_unset(void* memInfo, npusan::u64 file, npusan::u64 line, npusan::u64 site,
                           npusan::u32 use, npusan::u64 firstSite, npusan::u32 source, npusan::u64 target);
}
#pragma GCC visibility pop
