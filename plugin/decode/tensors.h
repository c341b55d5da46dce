// Decoders of the hooks that the compiler puts around calls on tensors and queues.
#pragma once

#include "plugin/abi/context.h"
#include "recorder/records/tensors.h"

namespace npusan {

// A record whose handles are still pointers.
template <class Record>
struct WithPointers {
  static constexpr const char* kName = Record::kName;
  Record record;
  u64 buffer;
  u64 queue;
};

namespace decode {

// The values of Ascend C's TPosition.
enum class Position : u8 { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, SPM, TSCM };

constexpr Space spaceAt(const Context& at, u32 position) {
  const bool throughUb = chipHas<&ChipInfo::cubeResultsThroughUb>(at.core.chip);
  switch (static_cast<Position>(position)) {
    case Position::A1:
    case Position::B1:
    case Position::SPM:
    case Position::TSCM: return Space::L1;
    case Position::A2: return Space::L0A;
    case Position::B2: return Space::L0B;
    case Position::C1: return throughUb ? Space::UB : Space::L1;
    case Position::C2: return throughUb ? Space::L0C : Space::BT;
    case Position::CO1: return Space::L0C;
    case Position::CO2: return throughUb ? Space::UB : Space::Stack;
    case Position::VECIN:
    case Position::VECOUT:
    case Position::VECCALC: return Space::UB;
    default: return Space::Stack;
  }
}

constexpr WithPointers<TensorOperand> localTensor(const Context& at, u32 first, u32 by, u32 position,
                                                  u32 address, u32 bytes, u64 buffer) {
  return {{first != 0, {spaceAt(at, position), address}, bytes, static_cast<Announcer>(by), 0}, buffer, 0};
}
constexpr TensorOperand globalTensor(const Context& at, u32 first, u32 by, u64 pointer, u64 count) {
  return {first != 0, at.core.address(Space::GM, pointer), count, static_cast<Announcer>(by), 0};
}

constexpr TensorOrigin localOrigin(const Context& at, u32 position, u32 address, u32 bytes) {
  return {{spaceAt(at, position), address}, bytes, 0};
}
constexpr TensorOrigin globalOrigin(const Context& at, u64 pointer, u64 count, u64 elementBytes) {
  return {at.core.address(Space::GM, pointer), count >> 48U == 0 ? count * elementBytes : 0, count};
}

constexpr WithPointers<QueueEvent> queueEvent(const Context& at, u32 op, u64 queue, u64 buffer, u32 depth,
                                              u32 source) {
  return {{static_cast<QueueOp>(op), 0, 0, depth, spaceAt(at, source) == Space::UB}, buffer, queue};
}

}  // namespace decode
}  // namespace npusan
