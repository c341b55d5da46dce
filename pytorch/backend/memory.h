// Tensors in the model's GM. Each storage is an allocation of its own.
#pragma once

#include <ATen/core/Tensor.h>

#include "npusan_torch/storage.h"

namespace npusan::pytorch {

at::Tensor emptyStrided(c10::IntArrayRef sizes, c10::IntArrayRef strides, at::ScalarType type,
                        c10::Device device);
at::Tensor emptyInFormat(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format);

// Gives the tensor this shape, and a larger storage if it needs one.
void reshapeInPlace(const at::Tensor& tensor, c10::IntArrayRef sizes, c10::IntArrayRef strides,
                    int64_t offset);
// Keeps the bytes that fit.
void resizeStorage(const c10::Storage& storage, size_t bytes);

// Null unless its elements lie in the blocks of the NZ format.
const torch_npu::NPUStorageDesc* blockedLayoutOf(const at::Tensor& tensor);

struct MemoryUse {
  int64_t now = 0;
  int64_t peak = 0;
};
MemoryUse memoryUseOf(c10::DeviceIndex device);
void resetPeakOf(c10::DeviceIndex device);

}  // namespace npusan::pytorch
