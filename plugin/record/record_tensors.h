// Record functions for tensors and queues. Freestanding C++17.
#pragma once

#include "plugin/decode/tensors.h"
#include "plugin/record/recorder.h"

namespace npusan {

// The same in every run, wherever the stack and the program are loaded.
inline Handle handleAt(const CoreArea& area, u64 pointer) {
  if (area.stack.contains(pointer)) return 1 + pointer - area.stack.begin;
  return area.image.contains(pointer) ? 1 + area.stack.size + pointer - area.image.begin : 0;
}

template <class Record>
inline void record(const Recorder& recorder, WithPointers<Record> fields) {
  fields.record.buffer = handleAt(recorder.area(), fields.buffer);
  recorder.write(fields.record);
}

inline void record(const Recorder& recorder, const RuleInDoubt& rule) {
  if (!rule.plainlyHolds()) recorder.write(rule);
}

inline void record(const Recorder& recorder, WithPointers<QueueEvent> event) {
  event.record.queue = handleAt(recorder.area(), event.queue);
  event.record.buffer = handleAt(recorder.area(), event.buffer);
  recorder.write(event.record);
}

// Nothing can be said about a GlobalTensor that has never had a size.
inline void record(const Recorder& recorder, const TensorOrigin& origin) {
  if (origin.address.space != Space::GM || origin.count != 0) recorder.write(origin);
}

}  // namespace npusan
