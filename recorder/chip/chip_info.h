// All that can differ between chips. chips.h has the values. Freestanding C++17.
#pragma once

#include "recorder/chip/hardware.h"

namespace npusan {

// The pairs of pipes that a flag may join.
struct FlagRoutes {
  u16 targets[kEnumSize<Pipe>];  // of each source pipe, as a set

  static constexpr FlagRoutes oneWay(Pipe from, Pipe to) {
    FlagRoutes routes{};
    routes.targets[indexOf(from)] = 1U << indexOf(to);
    return routes;
  }
  // From each of these pipes to each of the others.
  template <class... Pipes>
  static constexpr FlagRoutes among(Pipes... pipes) {
    const unsigned all = (0U | ... | (1U << indexOf(pipes)));
    FlagRoutes routes{};
    ((routes.targets[indexOf(pipes)] = all & ~(1U << indexOf(pipes))), ...);
    return routes;
  }
  constexpr FlagRoutes operator|(FlagRoutes other) const {
    for (unsigned from = 0; from < kEnumSize<Pipe>; ++from) other.targets[from] |= targets[from];
    return other;
  }
  constexpr bool has(Pipe from, Pipe to) const { return (targets[indexOf(from)] >> indexOf(to) & 1U) != 0; }
};

struct CoreInfo {
  const char* prefix;  // of its name in reports
  const char* macros;  // defined besides the chip's, with spaces between
  FlagRoutes legalFlags;
};

// Physical sizes in KiB, or 0 where the chip has no such buffer.
struct BufferSizes {
  u32 ub;
  u32 l1;
  u32 l0a;
  u32 l0b;
  u32 l0c;
  u32 biasTable;
  u32 fixpipeBuffer;  // each of its two tables
  u32 l0Scales;       // beside each of L0A and L0B
  u32 ssBuffer;       // each core's part
};

// KiB at the top of UB that a kernel may not use, unless an option of the compiler frees them.
struct ReservedUb {
  u32 library;  // scratch space of Ascend C, where that library does not run on the model
  u32 spills;   // of vector registers
};

// What a chip is sold as. A final * in the name stands for one or more characters.
struct Product {
  const char* name;
  u32 cores;  // cube cores, or unified ones
};

class Products {
 public:
  template <unsigned Count>
  constexpr Products(const Product (&all)[Count]) : begin_(all), end_(all + Count) {}
  constexpr const Product* begin() const { return begin_; }
  constexpr const Product* end() const { return end_; }

 private:
  const Product* begin_;
  const Product* end_;
};

// A version of one unit's instructions, named by the __CCE_AICORE__ that first had it.
NPUSAN_ENUM(Generation, V200, V220, V310)

// The instruction table names these, and no chip.
struct InstructionSet {
  Generation scalar;       // with synchronisation and the special registers
  Generation vector;       // arithmetic
  Generation vectorMoves;  // copies into and out of UB
  Generation cube;         // with the copies that feed and drain it
};

// No field has a default, so that a new chip never gets another's rule unasked.
struct ChipInfo {
  Chip chip;

  const char* architecture;       // the value of --npu-arch
  const char* architectureAlias;  // another spelling of it, or ""
  u32 npuArch;                    // the value of __NPU_ARCH__
  u32 archVersion;                // the upper half of get_arch_ver()
  const char* macros;             // defined on every core, with spaces between
  Products products;              // the first is the default

  // One core does both jobs, and counts as a vector core. There are then no cube cores.
  bool unifiedCores;
  u8 vectorsPerCube;  // 0 if the cores are unified
  CoreInfo vectorCore;
  CoreInfo cubeCore;
  BufferSizes bufferKiB;
  u32 mostStackKiB;  // that aclInit can give a core
  ReservedUb reservedUbKiB;

  // Two instructions of the vector pipe need no barrier between them.
  bool vectorPipeInOrder;
  // The vendor's compiler, and not its library, clears the Matmul API's workspace on the cube core.
  bool compilerClearsWorkspace;

  // The bytes that aclrtMalloc adds to a size that it has rounded up to whole blocks.
  u32 allocationPadding;

  InstructionSet instructions;

  // CTRL starts with bit 60 set, so its own bits say which conversions saturate, and not their operands.
  bool saturationIsGlobal;
  // A GM pointer's cache hints are its top four bits. Otherwise they are an offset into an alias window.
  bool cacheHintsInTopBits;
  // The repeat strides in a packed operand of one source have 12 bits, not 8.
  bool wideRepeatStrides;
  // A copy within UB counts its bursts in 16 bits, not 12.
  bool wideUbBurstCount;
  // ND to NZ has 21 bits of columns and 40 of source pitch, and no limit of 16384 on rows and pitches.
  bool wideNdToNz;
  // load3d ignores the upper half of its source address.
  bool load3dSourceIs32Bits;
  // load3d's second feature map has a padding register of its own.
  bool load3dHasPaddingB;

  // Bytes that the lengths of copies to the bias table and to the fixpipe buffer count.
  u32 biasTableUnit;
  u32 fixpipeBufferUnit;
  // Those copies move 32-bit biases and quantisation factors two units at a time.
  bool tableUnitsComeInPairs;

  // A's fractals run down its columns in L0A. Otherwise they run along its rows.
  bool l0aIsColumnMajor;
  // mad's option is bit 61, and turns off the layout for m = 1. Otherwise it is bit 58, and pads A's floats.
  bool madOptionDisablesGemv;
  // How much of a float's 23 bits of mantissa mad keeps in HF32 mode.
  u32 hf32MantissaBits;

  // Biases and results go through UB, so Ascend C's positions C1 and CO2 are in UB, and C2 in L0C.
  bool cubeResultsThroughUb;
  // The fixpipe's NZ destination pitch counts elements, not blocks.
  bool nzPitchInElements;
  // The fixpipe writes at most 8192 ND rows, and 4-bit NZ results 64 columns at a time.
  bool fixpipeLimitsShapes;
  // Quantisation can give 8-bit floats and scaled floats, and not 16-bit integers.
  bool quantisesToFloats;
  // Bit 36 of a quantisation factor first shifts an integer sum down to 16 bits.
  bool quantFactorCanShift;
  // How much of a quantisation factor's 23 bits of mantissa the multiplier keeps.
  u32 quantFactorMantissaBits;

  constexpr bool has(CoreKind kind) const { return kind == CoreKind::Vector || !unifiedCores; }
  constexpr const CoreInfo& core(CoreKind kind) const {
    return kind == CoreKind::Cube ? cubeCore : vectorCore;
  }
};

}  // namespace npusan
