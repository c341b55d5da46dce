// Decoders of the scalar unit.
#pragma once

#include "plugin/abi/context.h"
#include "plugin/decode/sync.h"
#include "recorder/chip/sync_area.h"
#include "recorder/records/scalar.h"
#include "recorder/records/sync.h"

namespace npusan {

// Never recorded: reading a register touches no memory.
struct ReadRegister {
  static constexpr const char* kName = "read_register";
  Register name;
};

struct UnsetValueAt {
  static constexpr const char* kName = UnsetValue::kName;
  UnsetValue record;
  u64 target;  // the address of a store
};

namespace decode {

// The compiler's own hooks. `space` is numbered as Space.
constexpr ScalarAccess scalarAccess(const Context& at, u32 space, u64 pointer, u64 size) {
  return {at.op<ScalarOp>(), at.core.address(static_cast<Space>(space), pointer), size, 0};
}
// `site` is 1 + an index in the table that starts at `firstSite`, or 0.
constexpr UnsetValueAt unsetValue(const Context& /*at*/, u32 use, u64 firstSite, u32 site, u64 target) {
  return {{static_cast<ValueUse>(use), site == 0 ? 0 : firstSite + site - 1}, target};
}
constexpr StackDepth stackDepth(const Context& /*at*/, u64 bytes) { return {bytes}; }
constexpr CallFrame callFrame(const Context& /*at*/, u32 entering) { return {entering != 0}; }

constexpr ScalarAccess loadDevice(const Context& /*at*/, Src src, i16 offset) {
  return {ScalarOp::LoadDevice, src + static_cast<u64>(offset), bytesOf(src.type), 0};
}

// A message that is stored where the scheduler of cores listens is a signal, like that of
// ffts_cross_core_sync.
constexpr Either<ScalarAccess, CrossCoreSignal> storeDevice(const Context& /*at*/, DstValue value, Dst dst,
                                                            i16 offset) {
  const Address target = dst + static_cast<u64>(offset);
  if (isSyncArea(target.offset)) {
    CrossCoreSignal signal = signalOf(Pipe::S, value.value);
    signal.byStore = true;
    return signal;
  }
  return ScalarAccess{ScalarOp::StoreDevice, target, bytesOf(dst.type), value.value};
}

constexpr SetRegister setTo(Register name, u64 value) { return {name, static_cast<i64>(value), 0}; }

constexpr SetRegister setRegister(const Context& at, u64 value) { return setTo(at.op<Register>(), value); }
constexpr SetRegister setRegisterToValue(const Context& at, DstValue value) {
  return setTo(at.op<Register>(), value.value);
}
constexpr SetRegister setVectorMask(const Context& /*at*/, u64 high, u64 low) {
  return {Register::MaskLow, static_cast<i64>(low), static_cast<i64>(high)};
}
constexpr SetRegister setMaskMode(const Context& at) {
  return setTo(Register::Ctrl, ctrl::withCountMode(at[Register::Ctrl], at.op<bool>()));
}
constexpr SetRegister setAtomicType(const Context& at) {
  return setTo(Register::Ctrl, ctrl::withAtomicType(at[Register::Ctrl], at.op<AtomicType>()));
}
constexpr SetRegister setAtomicOp(const Context& at) {
  return setTo(Register::Ctrl, ctrl::withAtomicOp(at[Register::Ctrl], at.op<AtomicOp>()));
}

NPUSAN_OPERAND(AtomicTypeOperand, "atomic_type_t");
NPUSAN_OPERAND(AtomicOpOperand, "atomic_op_t");

constexpr SetRegister setStoreAtomic(const Context& /*at*/, AtomicTypeOperand type, AtomicOpOperand op) {
  return setTo(Register::StoreAtomic, withBits(bits(type.value, 2, 0), 4, 3, op.value));
}

constexpr ReadRegister readRegister(const Context& at) { return {at.op<Register>()}; }
constexpr ReadResult readResult(const Context& at) { return {at.op<Register>()}; }
constexpr Trap trap(const Context& /*at*/) { return {}; }
constexpr Unmodelled unmodelled(const Context& /*at*/) { return {}; }

}  // namespace decode
}  // namespace npusan
