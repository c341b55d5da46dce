// Record functions for what the Ascend C library says through __mstx_dfx_report_stub. Freestanding C++17.
#pragma once

#include "plugin/decode/annotation.h"
#include "plugin/record/recorder.h"
#include "recorder/records/tensors.h"

namespace npusan {
namespace mstx {

// Every description of a call starts with its tensors. How many follows from the id, except that
// id 3010 is used with two layouts.
constexpr u32 tensorCount(u32 id) {
  switch (id) {
    case 3020:  // Duplicate
    case 3022:  // CreateVecIndex
      return 1;
    case 3001:  // binary operations
    case 3009:  // Compare
    case 3017:  // ReduceSum and the like, with their scratch tensor
      return 3;
    case 3011:  // Select
      return 4;
    case 3004:  // BilinearInterpolation
      return 5;
    default: return (id >= 3000 && id <= 3023) || id == 4001 || id == 4002 ? 2 : 0;
  }
}

}  // namespace mstx

inline void record(const Recorder& recorder, const Annotation& annotation) {
  if (const mstx::Message* message = annotation.message()) {
    recorder.write(MessageMark{annotation.id == mstx::kReceive, message->address, message->id,
                               toPipe(message->pipe), message->repeated, message->merge});
    return;
  }
  const auto* tensors = static_cast<const mstx::Tensor*>(annotation.payload);
  bool first = true;
  for (u32 i = 0; i < mstx::tensorCount(annotation.id) && (i + 1) * sizeof(mstx::Tensor) <= annotation.bytes;
       ++i) {
    const mstx::Tensor& tensor = tensors[i];
    if (tensor.space < indexOf(Space::L1) || tensor.space > indexOf(Space::UB)) continue;
    recorder.write(TensorOperand{first,
                                 {static_cast<Space>(tensor.space), tensor.address},
                                 ceilDiv(tensor.elements * tensor.elementBits, 8),
                                 Announcer::Library,
                                 0,
                                 0});
    first = false;
  }
}

}  // namespace npusan
