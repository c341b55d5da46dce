// Footprints of the scalar unit.
#pragma once

#include "host_analyzer/footprint/footprint.h"
#include "recorder/records/scalar.h"

namespace npusan {

[[gnu::always_inline]] inline Operand operandOf(const ScalarAccess& access) {
  using enum ScalarOp;
  const ScalarOp op = access.op;
  const bool bytes = op == LoadBytes || op == StoreBytes;
  const bool loads = op == Load || op == LoadBytes || op == LoadDevice;
  const bool onStack = access.address.space == Space::Stack;
  Operand operand{access.address, loads ? Mode::Read : Mode::Write};
  if (op == Atomic) operand.mode = Mode::Atomic;
  operand.alignment = bytes || onStack ? 1 : std::clamp<u64>(access.size, 1, sizeof(u64));
  operand.cached = access.address.space == Space::GM && (bytes || op == Load || op == Store);
  // The compiler moves whole structs on the stack, padding and unused members included.
  if (onStack) operand.demand = bytes ? Demand::Nothing : Demand::SomeDefined;
  if (!onStack) operand.demand = bytes ? Demand::SomeDefined : Demand::AllDefined;
  return operand;
}

inline Region regionOf(const ScalarAccess& access) {
  return {static_cast<i64>(access.address.offset),
          static_cast<i64>(std::min<u64>(access.size, Region::kFar))};
}

inline void describe(const ScalarAccess& access, Footprint& footprint) {
  footprint.operands.push_back(operandOf(access));
  Footprint::Builder(footprint).add(regionOf(access));
}

}  // namespace npusan
