// Footprints of the scalar unit.
#pragma once

#include "host_analyzer/footprint/footprint.h"
#include "recorder/records/scalar.h"

namespace npusan {

inline void describe(const ScalarAccess& access, Footprint& footprint) {
  using enum ScalarOp;
  const ScalarOp op = access.op;
  const bool bytes = op == LoadBytes || op == StoreBytes;
  const bool onStack = access.address.space == Space::Stack;
  const u32 alignment = bytes || onStack ? 1 : std::clamp<u64>(access.size, 1, sizeof(u64));
  const bool loads = op == Load || op == LoadBytes || op == LoadDevice;
  const Footprint::Builder operand =
      loads ? footprint.reads(access.address, alignment) : footprint.writes(access.address, alignment);
  operand.add(0, static_cast<i64>(std::min<u64>(access.size, Region::kFar)));
  if (op == Atomic) operand->mode = Mode::Atomic;
  operand->cached = access.address.space == Space::GM && (bytes || op == Load || op == Store);
  // The compiler moves whole structs on the stack, padding and unused members included.
  if (onStack) operand->demand = bytes ? Demand::Nothing : Demand::SomeDefined;
  if (!onStack && !bytes) operand->demand = Demand::AllDefined;
}

}  // namespace npusan
