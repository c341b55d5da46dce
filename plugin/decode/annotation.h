// The operands of __mstx_dfx_report_stub.
#pragma once

#include "plugin/abi/annotation.h"
#include "plugin/decode/sync.h"

namespace npusan {

namespace decode {

NPUSAN_OPERAND(Payload, "const void*");

inline Annotation annotation(const Context& /*at*/, u32 id, u32 bytes, Payload payload) {
  return {id, bytes, __builtin_bit_cast(const void*, payload.value)};
}

}  // namespace decode
}  // namespace npusan
