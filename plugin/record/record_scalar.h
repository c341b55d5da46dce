// Record functions of the scalar unit. Freestanding C++17.
#pragma once

#include "plugin/decode/scalar.h"
#include "plugin/record/recorder.h"

namespace npusan {

inline void record(const Recorder& recorder, const SetRegister& set) {
  set.applyTo(recorder.area().state.registers);
  recorder.write(set);
}

// The compiler cannot tell a GM pointer from one to the stack or to a constant, so its label is
// tested again here. Stack addresses are rebased.
[[gnu::always_inline]] inline void record(const Recorder& recorder, ScalarAccess access) {
  const CoreArea& area = recorder.area();
  const u64 pointer = access.address.offset;
  if (access.address.space == Space::GM && area.stack.contains(pointer)) {
    const u64 offset = pointer - area.stack.begin;
    if (offset >= area.watchedEnd || offset + access.size <= area.watchedBegin) return;
    access = {access.op, {Space::Stack, offset}, access.size, 0};
  } else if (access.address.space == Space::GM && area.data.partAt(pointer) != nullptr) {
    return;
  }
  recorder.write(access);
}

inline void record(const Recorder& recorder, const StackVariable& variable) {
  CoreArea& area = recorder.area();
  const u64 offset = variable.offset - area.stack.begin;
  if (area.watchedEnd == 0 || offset < area.watchedBegin) area.watchedBegin = offset;
  if (offset + variable.size > area.watchedEnd) area.watchedEnd = offset + variable.size;
  recorder.write(StackVariable{offset, variable.size});
}

}  // namespace npusan
