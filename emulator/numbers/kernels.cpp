// Highway includes this file again for each target. Only its headers are used: its shared library times the
// clock as it loads, with an instruction that old processors lack.
#include "emulator/numbers/kernels.h"

#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_NEON | HWY_EMU128))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emulator/numbers/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "emulator/numbers/conversions_inl.h"
#include "emulator/numbers/folds_inl.h"
#include "emulator/numbers/lanewise_inl.h"
#include "emulator/numbers/products_inl.h"

namespace npusan::model::HWY_NAMESPACE {

constexpr Kernels kKernels{widenTo<float>,
                           widenTo<i64>,
                           narrowFrom<float>,
                           narrowFrom<i64>,
                           calculate,
                           foldGroups,
                           combine,
                           {unpackRows<float>, makePanel<float>, multiplyPanel<float>},
                           {unpackRows<u32>, makePanel<u32>, multiplyPanel<u32>}};

}  // namespace npusan::model::HWY_NAMESPACE

#if HWY_ONCE
namespace npusan::model {

const Kernels& portableKernels() { return HWY_STATIC_DISPATCH(kKernels); }

const Kernels& chooseKernels() {
#if HWY_TARGETS & HWY_AVX2
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v3")) return N_AVX2::kKernels;
#endif
  return portableKernels();
}

}  // namespace npusan::model
#endif
