// What a library passes to __mstx_dfx_report_stub.
#pragma once

#include "recorder/base/reflection.h"

namespace npusan {

namespace mstx {

// The layouts that the library passes.
struct Tensor {
  u32 space;  // numbered as Space
  u64 address;
  u64 elements;  // 0 in GM
  u8 elementBits;
};

struct Message {
  u64 address;
  u16 id;
  u32 pipe;
  bool repeated;
  bool merge;
};

constexpr u32 kSend = 0;
constexpr u32 kReceive = 1;
constexpr u32 kFirstTensorCall = 3000;

}  // namespace mstx

// Never stored as it is: its record function writes what the payload says.
struct Annotation {
  static constexpr const char* kName = "annotation";
  u32 id;
  u32 bytes;
  const void* payload;

  // Null unless it marks a message that is sent or looked for.
  const mstx::Message* message() const {
    const bool marksMessage = (id == mstx::kSend || id == mstx::kReceive) && bytes >= sizeof(mstx::Message);
    return marksMessage ? static_cast<const mstx::Message*>(payload) : nullptr;
  }
};

}  // namespace npusan
