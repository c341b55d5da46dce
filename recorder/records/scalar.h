// Records of the scalar unit. Tags 1 to 7, 15 and 128.
#pragma once

#include "recorder/chip/registers.h"

namespace npusan {

// Load and Store are aligned to their size. The Bytes forms come from memcpy, memset and packed
// structs. The Device forms go around the data cache.
NPUSAN_ENUM(ScalarOp, Load, Store, LoadBytes, StoreBytes, LoadDevice, StoreDevice, Atomic)

struct ScalarAccess {
  ScalarOp op;
  Address address;
  u64 size;
  u64 value;  // what st_dev stores
  NPUSAN_RECORD(1, "scalar_ldst", op, address, size, value)
};

// Only in older dumps, which record its loads and stores: a variable without an initialiser comes into scope.
struct StackVariable {
  u64 offset;
  u64 size;
  NPUSAN_RECORD(2, "stack_variable", offset, size)
};

// A large local is used, and those in scope with it come to this much on any compiler's stack.
struct StackDepth {
  u64 bytes;
  NPUSAN_RECORD(15, "stack_depth", bytes)
};

// Values are signed so that all-ones masks are stored in one byte.
struct SetRegister {
  Register name;
  i64 value;
  i64 maskHigh;  // the vector mask is written whole, under the name MaskLow
  NPUSAN_RECORD(3, "set_register", name, value, maskHigh)

  constexpr void applyTo(Registers& registers) const {
    if (name == Register::Inert) return;
    registers[name] = static_cast<u64>(value);
    if (name == Register::MaskLow) registers[Register::MaskHigh] = static_cast<u64>(maskHigh);
  }
};

// Brackets a call that the compiler could not inline, so that stacks stay whole.
struct CallFrame {
  bool entering;
  NPUSAN_RECORD(4, "call_frame", entering)
};

// The kernel's own trap(), which ends the launch.
struct Trap {
  bool reserved;
  NPUSAN_RECORD(5, "trap", reserved)
};

// An instruction whose effects npusan does not know.
struct Unmodelled {
  bool reserved;
  NPUSAN_RECORD(6, "unmodelled", reserved)
};

// Values that the footprint of the next instruction depends on, such as a gather's offsets.
struct OperandData {
  static constexpr u32 kCapacity = 32;
  u8 count;
  u32 values[kCapacity];
  NPUSAN_RECORD(7, "operand_data", count, values)
};

// Operand is one of an intrinsic, and Store is to GM or an on-chip buffer.
NPUSAN_ENUM(ValueUse, Branch, Address, Operand, Store)

// A scalar that has no value is about to be used.
struct UnsetValue {
  ValueUse use;
  // A site whose caller is a variable's declaration, and whose function is the variable's name. If that is
  // empty, the caller is a division by zero. 0 if it is not known.
  u64 source;
  NPUSAN_RECORD(128, "unset_value", use, source)
};

using ScalarRecords = TypeList<ScalarAccess, StackVariable, SetRegister, CallFrame, Trap, Unmodelled,
                               OperandData, UnsetValue, StackDepth>;

}  // namespace npusan
