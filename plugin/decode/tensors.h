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
                                                  u32 address, u32 bytes, u64 buffer, i64 offset) {
  return {{first != 0, {spaceAt(at, position), address}, bytes, static_cast<Announcer>(by), 0, offset},
          buffer,
          0};
}
constexpr TensorOperand globalTensor(const Context& at, u32 first, u32 by, u64 pointer, u64 count,
                                     i64 offset) {
  return {first != 0, at.core.address(Space::GM, pointer), count, static_cast<Announcer>(by), 0, offset};
}
constexpr TensorOperand tileOperand(const Context& /*at*/, u32 first, u32 space, u64 pointer, u64 tile,
                                    u64 bytes) {
  return {first != 0, {static_cast<Space>(space), pointer}, bytes, Announcer::Tile,
          0,          static_cast<i64>(pointer - tile)};
}
constexpr TensorOperand arrayOperand(const Context& /*at*/, u64 address, u64 bytes) {
  return {false, {Space::UB, address}, bytes, Announcer::Array, 0, 0};
}
constexpr TensorOperand scratchOperand(const Context& /*at*/, u64 address, u64 bytes) {
  return {false, {Space::UB, address}, bytes, Announcer::Scratch, 0, 0};
}

constexpr WithPointers<TensorOrigin> localOrigin(const Context& at, u32 position, u32 address, u32 bytes,
                                                 u64 buffer) {
  return {{{spaceAt(at, position), address}, bytes, 0, 0}, buffer, 0};
}
constexpr TensorOrigin globalOrigin(const Context& at, u64 pointer, u64 count, u64 elementBytes) {
  return {at.core.address(Space::GM, pointer), count >> 48U == 0 ? count * elementBytes : 0, count, 0};
}
constexpr TensorOrigin tileOrigin(const Context& /*at*/, u32 space, u64 address, u64 bytes) {
  return {{static_cast<Space>(space), address}, bytes, 0, 0};
}

constexpr WithPointers<BufferCarved> bufferCarved(const Context& at, u64 buffer, u32 position, u64 address,
                                                  u64 bytes) {
  return {{{spaceAt(at, position), address}, bytes, 0}, buffer, 0};
}

constexpr RuleInDoubt ruleInDoubt(const Context& /*at*/, u32 rule, u64 value, u64 limit) {
  return {static_cast<Rule>(rule), value, limit};
}

constexpr Narrowing narrowing(const Context& /*at*/, i64 given, i64 received, u32 width) {
  return {given, received, static_cast<u8>(width)};
}

constexpr WithPointers<QueueEvent> queueEvent(const Context& at, u32 op, u64 queue, u64 buffer, u32 depth,
                                              u32 source) {
  return {{static_cast<QueueOp>(op), 0, 0, depth, spaceAt(at, source) == Space::UB}, buffer, queue};
}

}  // namespace decode
}  // namespace npusan
