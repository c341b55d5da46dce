// An npu tensor's storage also says how its elements are laid out. Extensions read these fields directly.
#pragma once

#include <ATen/core/TensorBase.h>
#include <c10/core/StorageImpl.h>

#include "acl/acl.h"

namespace torch_npu {

struct NPUStorageDesc {
  struct use_byte_size_t {};

  c10::SmallVector<int64_t, 5> base_sizes_;
  c10::SmallVector<int64_t, 5> base_strides_;
  c10::SmallVector<int64_t, 5> storage_sizes_;
  int64_t base_offset_ = 0;
  use_byte_size_t base_dtype_;
  aclFormat origin_format_ = ACL_FORMAT_ND;
  aclFormat npu_format_ = ACL_FORMAT_ND;
  caffe2::TypeMeta data_type_ = caffe2::TypeMeta::Make<uint8_t>();
};

struct __attribute__((visibility("default"))) NPUStorageImpl : c10::StorageImpl {
  using c10::StorageImpl::StorageImpl;

  NPUStorageDesc get_npu_desc() const { return npu_desc_; }

  NPUStorageDesc npu_desc_;
};

struct NPUBridge {
  static NPUStorageImpl* GetNpuStorageImpl(c10::StorageImpl* storage) {
    auto* own = dynamic_cast<NPUStorageImpl*>(storage);
    TORCH_CHECK(own != nullptr, "the tensor is not on an npu, or its storage was not made by torch_npu");
    return own;
  }
  static NPUStorageImpl* GetNpuStorageImpl(const at::TensorBase& tensor) {
    return GetNpuStorageImpl(tensor.storage().unsafeGetStorageImpl());
  }
  static NPUStorageDesc& GetNpuStorageImplDesc(const at::TensorBase& tensor) {
    return GetNpuStorageImpl(tensor)->npu_desc_;
  }
};

}  // namespace torch_npu

namespace npusan::pytorch {

// Elements in such a format lie where the tensor's strides say.
constexpr bool isPlainFormat(int64_t format) {
  return format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NHWC ||
         format == ACL_FORMAT_NCDHW;
}

}  // namespace npusan::pytorch
