// One row for each chip. No other source file names a chip. Freestanding C++17.
#pragma once

#include "recorder/chip/chip_info.h"

namespace npusan {
namespace chips {

// A row that leaves a field out does not compile.
#pragma clang diagnostic push
#pragma clang diagnostic error "-Wmissing-field-initializers"
#pragma clang diagnostic error "-Wmissing-designated-field-initializers"

constexpr CoreInfo kNoCore = {.prefix = "", .macros = "", .legalFlags = FlagRoutes::among()};

// The library's headers list these two, though they order no more than a barrier.
constexpr FlagRoutes kVectorToItself = FlagRoutes::oneWay(Pipe::V, Pipe::V);
constexpr FlagRoutes kFixpipeToItself = FlagRoutes::oneWay(Pipe::FIX, Pipe::FIX);

constexpr Product kAscend310PProducts[] = {
    {"Ascend310P1", 10}, {"Ascend310P3", 8}, {"Ascend310P5", 8}, {"Ascend310P7", 8}};

constexpr ChipInfo kAscend310P = {
    .chip = Chip::Ascend310P,
    .architecture = "dav-2002",
    .architectureAlias = "",
    .npuArch = 2002,
    .archVersion = 0x200,
    .macros = "__CCE_AICORE__=200 __DAV_M200__",
    .products = kAscend310PProducts,
    .unifiedCores = true,
    .vectorsPerCube = 0,
    .vectorCore = {.prefix = "aicore",
                   .macros = "",
                   .legalFlags =
                       FlagRoutes::among(Pipe::S, Pipe::V, Pipe::M, Pipe::MTE1, Pipe::MTE2, Pipe::MTE3) |
                       kVectorToItself},
    .cubeCore = kNoCore,
    .bufferKiB = {.ub = 256,
                  .l1 = 1024,
                  .l0a = 64,
                  .l0b = 64,
                  .l0c = 256,
                  .biasTable = 0,
                  .fixpipeBuffer = 0,
                  .l0Scales = 0,
                  .ssBuffer = 0},
    .mostStackKiB = 32,
    .reservedUbKiB = {.library = 0, .spills = 0},
    .vectorPipeInOrder = false,
    .compilerClearsWorkspace = false,
    .allocationPadding = 32,
    .instructions = {.scalar = Generation::V200,
                     .vector = Generation::V200,
                     .vectorMoves = Generation::V200,
                     .cube = Generation::V200},
    .saturationIsGlobal = false,
    .cacheHintsInTopBits = false,
    .wideRepeatStrides = false,
    .wideUbBurstCount = false,
    .wideNdToNz = false,
    .load3dSourceIs32Bits = false,
    .load3dHasPaddingB = false,
    .biasTableUnit = 64,
    .fixpipeBufferUnit = 128,
    .tableUnitsComeInPairs = false,
    .l0aIsColumnMajor = false,
    .madOptionDisablesGemv = false,
    .hf32MantissaBits = 23,
    .cubeResultsThroughUb = true,
    .nzPitchInElements = false,
    .fixpipeLimitsShapes = true,
    .quantisesToFloats = false,
    .quantFactorCanShift = true,
    .quantFactorMantissaBits = 23,
};

constexpr Product kAscend910BProducts[] = {
    {"Ascend910B1", 24},    {"Ascend910B2", 24},    {"Ascend910B2C", 24},   {"Ascend910B3", 20},
    {"Ascend910B4", 20},    {"Ascend910B4-1", 20},  {"Ascend910_9391", 24}, {"Ascend910_9392", 24},
    {"Ascend910_9381", 24}, {"Ascend910_9382", 24}, {"Ascend910_9372", 20}, {"Ascend910_9362", 20},
    {"Ascend910_9363", 20}};

constexpr ChipInfo kAscend910B = {
    .chip = Chip::Ascend910B,
    .architecture = "dav-2201",
    .architectureAlias = "",
    .npuArch = 2201,
    .archVersion = 0x220,
    .macros = "__CCE_AICORE__=220 __DAV_C220__",
    .products = kAscend910BProducts,
    .unifiedCores = false,
    .vectorsPerCube = 2,
    .vectorCore = {.prefix = "aiv",
                   .macros = "__DAV_VEC__ __DAV_C220_VEC__",
                   .legalFlags =
                       FlagRoutes::among(Pipe::S, Pipe::V, Pipe::MTE2, Pipe::MTE3) | kVectorToItself},
    .cubeCore = {.prefix = "aic",
                 .macros = "__DAV_CUBE__ __DAV_C220_CUBE__",
                 .legalFlags = FlagRoutes::among(Pipe::M, Pipe::MTE1, Pipe::MTE2, Pipe::FIX) |
                               FlagRoutes::among(Pipe::MTE1, Pipe::MTE2, Pipe::MTE3, Pipe::FIX) |
                               FlagRoutes::among(Pipe::S, Pipe::MTE2, Pipe::MTE3) |
                               FlagRoutes::oneWay(Pipe::FIX, Pipe::S) | FlagRoutes::oneWay(Pipe::M, Pipe::S) |
                               kFixpipeToItself},
    .bufferKiB = {.ub = 192,
                  .l1 = 512,
                  .l0a = 64,
                  .l0b = 64,
                  .l0c = 128,
                  .biasTable = 1,
                  .fixpipeBuffer = 2,
                  .l0Scales = 0,
                  .ssBuffer = 0},
    .mostStackKiB = 192,
    .reservedUbKiB = {.library = 0, .spills = 0},
    .vectorPipeInOrder = false,
    .compilerClearsWorkspace = true,
    .allocationPadding = 32,
    .instructions = {.scalar = Generation::V220,
                     .vector = Generation::V220,
                     .vectorMoves = Generation::V220,
                     .cube = Generation::V220},
    .saturationIsGlobal = false,
    .cacheHintsInTopBits = false,
    .wideRepeatStrides = true,
    .wideUbBurstCount = false,
    .wideNdToNz = false,
    .load3dSourceIs32Bits = false,
    .load3dHasPaddingB = false,
    .biasTableUnit = 64,
    .fixpipeBufferUnit = 128,
    .tableUnitsComeInPairs = false,
    .l0aIsColumnMajor = false,
    .madOptionDisablesGemv = false,
    .hf32MantissaBits = 11,
    .cubeResultsThroughUb = false,
    .nzPitchInElements = false,
    .fixpipeLimitsShapes = true,
    .quantisesToFloats = false,
    .quantFactorCanShift = true,
    .quantFactorMantissaBits = 10,
};

constexpr Product kAscend950Products[] = {
    {"Ascend950PR_9599", 36}, {"Ascend950PR_950*", 4},  {"Ascend950PR_957*", 28}, {"Ascend950PR_958*", 32},
    {"Ascend950PR_959*", 36}, {"Ascend950PR_95A*", 36}, {"Ascend950DT_950*", 8},  {"Ascend950DT_957*", 28},
    {"Ascend950DT_958*", 32}, {"Ascend950DT_959*", 36}, {"Ascend950DT_95A*", 36}};

constexpr ChipInfo kAscend950 = {
    .chip = Chip::Ascend950,
    .architecture = "dav-3510",
    .architectureAlias = "dav-3101",
    .npuArch = 3510,
    .archVersion = 0x310,
    .macros = "__CCE_AICORE__=310 __DAV_C310__",
    .products = kAscend950Products,
    .unifiedCores = false,
    .vectorsPerCube = 2,
    .vectorCore = {.prefix = "aiv",
                   .macros = "__DAV_VEC__ __DAV_C310_VEC__",
                   .legalFlags =
                       FlagRoutes::among(Pipe::S, Pipe::V, Pipe::MTE2, Pipe::MTE3) | kVectorToItself},
    .cubeCore = {.prefix = "aic",
                 .macros = "__DAV_CUBE__ __DAV_C310_CUBE__",
                 .legalFlags =
                     FlagRoutes::among(Pipe::S, Pipe::M, Pipe::MTE1, Pipe::MTE2, Pipe::MTE3, Pipe::FIX) |
                     kFixpipeToItself},
    .bufferKiB = {.ub = 256,
                  .l1 = 512,
                  .l0a = 64,
                  .l0b = 64,
                  .l0c = 256,
                  .biasTable = 4,
                  .fixpipeBuffer = 4,
                  .l0Scales = 4,
                  .ssBuffer = 1},
    .mostStackKiB = 128,
    .reservedUbKiB = {.library = 2, .spills = 6},
    .vectorPipeInOrder = true,
    .compilerClearsWorkspace = false,
    .allocationPadding = 0,
    .instructions = {.scalar = Generation::V310,
                     .vector = Generation::V310,
                     .vectorMoves = Generation::V310,
                     .cube = Generation::V310},
    .saturationIsGlobal = true,
    .cacheHintsInTopBits = true,
    .wideRepeatStrides = true,
    .wideUbBurstCount = true,
    .wideNdToNz = true,
    .load3dSourceIs32Bits = true,
    .load3dHasPaddingB = true,
    .biasTableUnit = 32,
    .fixpipeBufferUnit = 64,
    .tableUnitsComeInPairs = true,
    .l0aIsColumnMajor = true,
    .madOptionDisablesGemv = true,
    .hf32MantissaBits = 10,
    .cubeResultsThroughUb = false,
    .nzPitchInElements = true,
    .fixpipeLimitsShapes = false,
    .quantisesToFloats = true,
    .quantFactorCanShift = false,
    .quantFactorMantissaBits = 10,
};

#pragma clang diagnostic pop

}  // namespace chips

inline constexpr ChipInfo kChips[] = {chips::kAscend310P, chips::kAscend910B, chips::kAscend950};

// What a program is compiled for unless it says otherwise.
constexpr Chip kDefaultChip = Chip::Ascend910B;

static_assert(
    [] {
      unsigned next = 0;
      for (const ChipInfo& info : kChips) {
        if (indexOf(info.chip) != next++) return false;
      }
      return next == kEnumSize<Chip>;
    }(),
    "kChips needs one row for each enumerator of Chip, in the same order");

constexpr const ChipInfo& infoOf(Chip chip) { return kChips[indexOf(chip)]; }

// The same as infoOf(chip).*Fact, but it tests a constant and reads no memory. For record functions.
template <bool ChipInfo::* Fact>
[[gnu::always_inline]] constexpr bool chipHas(Chip chip) {
  constexpr u32 kThoseThatHaveIt = [] {
    u32 set = 0;
    for (const ChipInfo& info : kChips) set |= (info.*Fact ? 1U : 0U) << indexOf(info.chip);
    return set;
  }();
  return (kThoseThatHaveIt >> indexOf(chip) & 1U) != 0;
}

// Physical size in bytes, or 0 if this core has no such buffer.
constexpr u32 bufferSize(Chip chip, CoreKind kind, Space space) {
  constexpr u32 kKiB = 1024;
  const BufferSizes& sizes = infoOf(chip).bufferKiB;
  if (space == Space::UB) return kind == CoreKind::Vector ? sizes.ub * kKiB : 0;
  if (space == Space::CMPMASK) return kind == CoreKind::Vector ? kCmpMaskBytes : 0;
  if (space == Space::SSBUF) return sizes.ssBuffer * kKiB;
  if (kind == CoreKind::Vector && !infoOf(chip).unifiedCores) return 0;
  switch (space) {
    case Space::L1: return sizes.l1 * kKiB;
    case Space::L0A: return sizes.l0a * kKiB;
    case Space::L0B: return sizes.l0b * kKiB;
    case Space::L0C: return sizes.l0c * kKiB;
    case Space::BT: return sizes.biasTable * kKiB;
    case Space::FB:
    case Space::FB_RELU: return sizes.fixpipeBuffer * kKiB;
    case Space::L0A_MX:
    case Space::L0B_MX: return sizes.l0Scales * kKiB;
    default: return 0;
  }
}

// That of a mixed block has the parts of all three cores, even if the kernel leaves one idle.
constexpr u32 sharedSsBufferSize(Chip chip) {
  return (1 + infoOf(chip).vectorsPerCube) * bufferSize(chip, CoreKind::Cube, Space::SSBUF);
}

// Over all chips, for tables of fixed size.
constexpr u32 largestBufferSize(Space space) {
  u32 largest = 0;
  for (const ChipInfo& info : kChips) {
    for (unsigned kind = 0; kind < kEnumSize<CoreKind>; ++kind) {
      const u32 size = bufferSize(info.chip, static_cast<CoreKind>(kind), space);
      if (size > largest) largest = size;
    }
  }
  return largest;
}

}  // namespace npusan
