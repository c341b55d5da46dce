// Record functions of data movement. Freestanding C++17.
#pragma once

#include "plugin/record/recorder.h"
#include "recorder/records/copies.h"

namespace npusan {

// A pointer to the stack is rebased, as those of loads and stores are.
inline void record(const Recorder& recorder, const Preload& preload) {
  const PointerRange& stack = recorder.area().stack;
  const u64 pointer = preload.address.offset;
  recorder.write(stack.contains(pointer) ? Preload{{Space::Stack, pointer - stack.begin}} : preload);
}

}  // namespace npusan
