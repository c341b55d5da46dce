// Record functions of the scalar unit. Freestanding C++17.
#pragma once

#include "plugin/decode/threads.h"
#include "plugin/record/recorder.h"

namespace npusan {

inline void record(const Recorder& recorder, const SetRegister& set) {
  set.applyTo(recorder.area().state.registers);
  recorder.write(set);
}

// The compiler cannot tell a GM pointer from one to the stack or to a constant.
[[gnu::always_inline]] inline bool isProgramMemory(const CoreArea& area, u64 pointer) {
  return area.stack.contains(pointer) || area.data.partAt(pointer) != nullptr;
}

[[gnu::always_inline]] inline void record(const Recorder& recorder, const ScalarAccess& access) {
  if (access.address.space != Space::GM || !isProgramMemory(recorder.area(), access.address.offset))
    recorder.write(access);
}

inline void record(const Recorder& recorder, const ScalarFlag& access) {
  if (access.address.space != Space::GM || !isProgramMemory(recorder.area(), access.address.offset))
    recorder.write(access);
}

inline void record(const Recorder& recorder, const UnsetValueAt& value) {
  if (value.record.use != ValueUse::Store || !isProgramMemory(recorder.area(), value.target))
    recorder.write(value.record);
}

}  // namespace npusan
