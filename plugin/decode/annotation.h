// The operands of __mstx_dfx_report_stub.
#pragma once

#include "plugin/decode/sync.h"

namespace npusan {

// Never stored as it is: its record function writes what the payload says.
struct Annotation {
  static constexpr const char* kName = "annotation";
  u32 id;
  u32 bytes;
  const void* payload;
};

namespace decode {

NPUSAN_OPERAND(Payload, "const void*");

inline Annotation annotation(const Context& /*at*/, u32 id, u32 bytes, Payload payload) {
  return {id, bytes, __builtin_bit_cast(const void*, payload.value)};
}

}  // namespace decode
}  // namespace npusan
