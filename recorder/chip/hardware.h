// The vocabulary of the AI Core: chips, cores, pipes, memory spaces and element types.
// Freestanding C++17.
#pragma once

#include "recorder/base/reflection.h"

namespace npusan {

// Each has a row in chips.h.
NPUSAN_ENUM(Chip, Ascend310P, Ascend910B, Ascend950)

// A 310P core does both jobs and counts as a vector core.
NPUSAN_ENUM(CoreKind, Vector, Cube)

// Numbered as pipe_t. Invalid stands for any larger operand.
NPUSAN_ENUM(Pipe, S, V, M, MTE1, MTE2, MTE3, ALL, MTE4, MTE5, V2, FIX, Invalid)

// From L1 to FB, and SSBUF, are also the LLVM address spaces of __cbuf__ and its kin. CMPMASK is a register,
// listed so that undefined bytes can be followed through it.
NPUSAN_ENUM(Space, Stack, GM, L1, L0A, L0B, L0C, UB, BT, FB, FB_RELU, L0A_MX, L0B_MX, CMPMASK, SSBUF)

// Whose buffer an on-chip address names. Only the 950 can reach another core of the group.
NPUSAN_ENUM(Owner, Self, Cube, Vector0, Vector1)

NPUSAN_ENUM(Type, Void, S4, S8, U8, S16, U16, F16, BF16, S32, U32, F32, S64, U64, F8E4M3, F8E5M2, HiF8,
            F4E2M1, F4E1M2)

constexpr u32 kBlockBytes = 32;
constexpr u32 kFractalBytes = 512;
constexpr u32 kCacheLineBytes = 64;
constexpr u32 kCmpMaskBytes = 16;
// The address registers VA0 to VA7.
constexpr u32 kBlockLists = 8;
constexpr u32 kBlocksPerList = 8;
constexpr u32 kEventIds = 8;
constexpr u32 kCrossCoreIds = 16;

constexpr u32 bitsOf(Type type) {
  switch (type) {
    case Type::F4E2M1:
    case Type::F4E1M2:
    case Type::S4: return 4;
    case Type::Void:
    case Type::F8E4M3:
    case Type::F8E5M2:
    case Type::HiF8:
    case Type::S8:
    case Type::U8: return 8;
    case Type::S16:
    case Type::U16:
    case Type::F16:
    case Type::BF16: return 16;
    case Type::S32:
    case Type::U32:
    case Type::F32: return 32;
    case Type::S64:
    case Type::U64: return 64;
  }
  return 8;
}

constexpr u32 bytesOf(Type type) { return (bitsOf(type) + 7) / 8; }

constexpr u64 ceilDiv(u64 value, u64 unit) { return value / unit + (value % unit != 0 ? 1 : 0); }
constexpr u64 roundUp(u64 value, u64 unit) { return ceilDiv(value, unit) * unit; }

struct Address {
  Space space;
  u64 offset;
  NPUSAN_FIELDS(space, offset)

  constexpr Address operator+(u64 bytes) const { return {space, offset + bytes}; }
};

// A set of kinds of core, over all chips.
struct Units {
  u64 mask;
  NPUSAN_FIELDS(mask)

  static constexpr Units of(Chip chip, CoreKind kind) {
    return {u64{1} << (2 * indexOf(chip) + indexOf(kind))};
  }
  constexpr Units operator|(Units other) const { return {mask | other.mask}; }
  constexpr bool has(Chip chip, CoreKind kind) const { return (mask & of(chip, kind).mask) != 0; }
  constexpr bool has(Chip chip) const { return has(chip, CoreKind::Vector) || has(chip, CoreKind::Cube); }
};
static_assert(kEnumSize<Chip> <= 32, "Units has two bits for each chip");

// The kernel stack as records show it: rebased to start at 0.
constexpr u32 kStackBytes = 8U << 20U;
// What a core of a chip has, unless the program asks for more.
constexpr u32 kDefaultChipStackBytes = 32U << 10U;

// The cores of a launch are numbered block by block, each block's cube core first.
struct LaunchShape {
  u32 blocks;
  u8 cubesPerBlock;
  u8 vectorsPerBlock;
  NPUSAN_FIELDS(blocks, cubesPerBlock, vectorsPerBlock)

  static constexpr u32 kMaxBlocks = 65535;

  constexpr bool valid() const {
    return blocks > 0 && blocks <= kMaxBlocks && cubesPerBlock <= 1 && vectorsPerBlock <= 2 &&
           groupSize() > 0;
  }
  constexpr u32 groupSize() const { return u32{cubesPerBlock} + vectorsPerBlock; }
  constexpr u32 cores() const { return blocks * groupSize(); }
  constexpr u32 blockOf(u32 core) const { return core / groupSize(); }
  constexpr u32 perBlock(CoreKind kind) const {
    return kind == CoreKind::Cube ? cubesPerBlock : vectorsPerBlock;
  }
  constexpr CoreKind kindOf(u32 core) const {
    return core % groupSize() < cubesPerBlock ? CoreKind::Cube : CoreKind::Vector;
  }
  constexpr u32 subBlockOf(u32 core) const {
    return kindOf(core) == CoreKind::Cube ? 0 : core % groupSize() - cubesPerBlock;
  }
  constexpr u32 coreAt(u32 block, CoreKind kind, u32 subBlock = 0) const {
    return block * groupSize() + (kind == CoreKind::Cube ? 0 : cubesPerBlock + subBlock);
  }

  static constexpr u32 kNoCore = ~0U;

  // The cores of a mixed block have one SSBuffer between them, which counts as the cube core's.
  constexpr bool sharesSsBuffer() const { return cubesPerBlock > 0 && vectorsPerBlock > 0; }

  // The core of the same group that `owner` names, or kNoCore if the launch has none.
  constexpr u32 resolve(u32 core, Owner owner) const {
    if (owner == Owner::Self) return core;
    const CoreKind kind = owner == Owner::Cube ? CoreKind::Cube : CoreKind::Vector;
    const u32 subBlock = owner == Owner::Vector1 ? 1 : 0;
    return subBlock < perBlock(kind) ? coreAt(blockOf(core), kind, subBlock) : kNoCore;
  }
};

}  // namespace npusan
