// Decoders for SIMT code.
#pragma once

#include "plugin/decode/scalar.h"
#include "recorder/records/threads.h"

namespace npusan::decode {

constexpr ScalarFlag scalarFlag(const Context& at, u32 space, u64 pointer, u64 size) {
  return {scalarAccess(at, space, pointer, size)};
}

// Gives a row its family, where the model writes the records itself.
template <class Record>
constexpr Record writtenByModel(const Context& /*at*/) {
  return {};
}

}  // namespace npusan::decode
