// The scalar unit.
#pragma once

#include "emulator/memory/core.h"
#include "plugin/decode/annotation.h"
#include "plugin/decode/scalar.h"

namespace npusan::model {

// ld_dev, st_dev and st_atomic. Ordinary loads and stores are compiled code, and come through runtime/abi.h.
inline u64 execute(Core& core, const ScalarAccess& access) {
  u64 value = access.value;
  if (access.op == ScalarOp::LoadDevice) {
    core.read(access.address, &value, access.size);
  } else {
    core.write(access.address, &value, access.size);
  }
  return value;
}

inline void execute(Core& core, const SetRegister& set) { set.applyTo(core.state.registers); }

// The cycle counter only promises to rise.
inline u64 execute(Core& core, const ReadRegister& read) {
  u64& value = core.state.registers[read.name];
  return read.name == Register::Cycle ? ++value : value;
}

inline u64 execute(Core& core, const ReadResult& read) { return core.state.registers[read.name]; }

inline void execute(Core& /*core*/, const Unmodelled& /*instruction*/) {}

// The model's memory is coherent. The analyzer, which knows the real rules, finds what that hides.
inline void execute(Core& /*core*/, const CacheFlush& /*flush*/) {}
inline void execute(Core& /*core*/, const NdDmaCacheFlush& /*flush*/) {}
inline void execute(Core& /*core*/, const DataBarrier& /*barrier*/) {}

}  // namespace npusan::model
