// What the vendor's build puts after an operator's kernel file, and the calls by which `npusan op` launches
// it.
#pragma once
#pragma clang system_header

struct npusan_operands {
  uint8_t* tensors[NPUSAN_TENSORS];
  uint8_t* tiling;
  uint64_t key;
};

#ifdef __NPU_HOST__
namespace op_kernel {
__global__ void NPUSAN_KERNEL(npusan_operands operands, uint8_t* workspace);
}

// See toolkit/op/bridge.h.
extern "C" void npusan_launch(uint32_t blocks, void* stream, uint8_t* const* tensors, uint8_t* workspace,
                              uint8_t* tiling, uint64_t key) {
  npusan_operands operands{{}, tiling, key};
  std::memcpy(operands.tensors, tensors, sizeof operands.tensors);
  op_kernel::NPUSAN_KERNEL(operands, workspace) __npusan_then_launch(blocks, nullptr, stream);
}
#else
#pragma pop_macro("__global__")

__aicore__ inline void npusan_enter(const npusan_operands& operands, uint8_t* workspace) {
#ifndef NPUSAN_CONSTANT_KEY
  npusan_tiling_key = operands.key;
#endif
  uint8_t* const* const tensors = operands.tensors;
  uint8_t* const tiling = operands.tiling;
  NPUSAN_CALL_ENTRY
}

namespace op_kernel {
__global__ NPUSAN_CORES void NPUSAN_KERNEL(npusan_operands operands, __kfc_workspace__ uint8_t* workspace) {
  npusan_enter(operands, workspace);
}
}  // namespace op_kernel
#endif
