// Making tensors, and their storage formats and types.
#pragma once

#include <ATen/ATen.h>

#include <string>
#include <vector>

#include "npusan_torch/storage.h"
#include "npusan_torch/streams.h"

// The vendor's headers declare these everywhere, and the usual helpers for aclnn calls count on it.
using std::string;
using std::vector;

namespace at_npu::native {

// Extensions that open this namespace count on these.
const int N = 32;
const int SHAPE_SIZE = 8;

inline int64_t get_npu_format(const at::Tensor& self) {
  return torch_npu::NPUBridge::GetNpuStorageImplDesc(self).npu_format_;
}

inline std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& self) {
  const auto& sizes = torch_npu::NPUBridge::GetNpuStorageImplDesc(self).storage_sizes_;
  return {sizes.begin(), sizes.end()};
}

inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                    bool /*keep_format*/ = false) {
  return npusan::pytorch::backend().emptyWithFormat(sizes, options, format);
}

inline at::Tensor npu_format_cast(const at::Tensor& self, int64_t format) {
  return get_npu_format(self) == format ? self
                                        : empty_with_format(self.sizes(), self.options(), format).copy_(self);
}

namespace custom_ops {
using native::get_npu_format;
using native::npu_format_cast;
}  // namespace custom_ops

// The tensor does not own the memory.
inline at::Tensor from_blob(void* data, c10::IntArrayRef sizes, c10::IntArrayRef strides,
                            const c10::TensorOptions& options) {
  const c10::Device device = npusan::pytorch::deviceAt(options.device().index());
  const at::Tensor blob =
      at::from_blob(data, sizes, strides, [](void* /*data*/) {}, options.device(device), device);
  const c10::Storage storage(c10::make_intrusive<torch_npu::NPUStorageImpl>(
      c10::StorageImpl::use_byte_size_t(), static_cast<int64_t>(blob.storage().nbytes()),
      c10::DataPtr(data, device), nullptr, false));
  return blob.set_(storage, 0, sizes, strides);
}
inline at::Tensor from_blob(void* data, c10::IntArrayRef sizes, const c10::TensorOptions& options) {
  return native::from_blob(data, sizes, at::detail::defaultStrides(sizes), options);
}

struct NPUNativeFunctions {
  static int64_t get_npu_format(const at::Tensor& self) { return native::get_npu_format(self); }
  static at::Tensor npu_format_cast(const at::Tensor& self, int64_t format) {
    return native::npu_format_cast(self, format);
  }
};

struct FormatHelper {
  static aclFormat GetFormat(const at::Tensor& tensor) {
    return static_cast<aclFormat>(get_npu_format(tensor));
  }
  static bool IsBaseFormatType(aclFormat format) { return npusan::pytorch::isPlainFormat(format); }
  static bool IsBaseFormatType(const at::Tensor& tensor) { return IsBaseFormatType(GetFormat(tensor)); }
  static bool IsOpInputBaseFormat(const at::Tensor& tensor) {
    return !tensor.defined() || !tensor.is_privateuseone() || IsBaseFormatType(tensor);
  }
};

struct NpuUtils {
  static bool check_match(const at::Tensor* tensor) { return tensor->is_contiguous(); }
  static at::Tensor format_contiguous(const at::Tensor& tensor) { return tensor.contiguous(); }
};

struct CalcuOpUtil {
  static aclDataType ConvertToAclDataType(at::ScalarType type) {
    switch (type) {
      case at::kFloat: return ACL_FLOAT;
      case at::kHalf: return ACL_FLOAT16;
      case at::kBFloat16: return ACL_BF16;
      case at::kDouble: return ACL_DOUBLE;
      case at::kChar: return ACL_INT8;
      case at::kShort: return ACL_INT16;
      case at::kInt: return ACL_INT32;
      case at::kLong: return ACL_INT64;
      case at::kByte: return ACL_UINT8;
      case at::kUInt16: return ACL_UINT16;
      case at::kUInt32: return ACL_UINT32;
      case at::kUInt64: return ACL_UINT64;
      case at::kBool: return ACL_BOOL;
      case at::kComplexHalf: return ACL_COMPLEX32;
      case at::kComplexFloat: return ACL_COMPLEX64;
      case at::kComplexDouble: return ACL_COMPLEX128;
      case at::kFloat8_e5m2: return ACL_FLOAT8_E5M2;
      case at::kFloat8_e4m3fn: return ACL_FLOAT8_E4M3FN;
      default: TORCH_CHECK(false, "ACL has no type for ", type);
    }
  }
  static at::Tensor CopyTensorHostToDevice(const at::Tensor& tensor) {
    return tensor.pin_memory().to(npusan::pytorch::deviceAt(-1), tensor.scalar_type(), /*non_blocking=*/true);
  }
  static at::Tensor CopyScalarToDevice(const c10::Scalar& value, at::ScalarType type) {
    return CopyTensorHostToDevice(at::scalar_tensor(value, type));
  }
  static bool IsScalarWrappedToTensor(const at::Tensor& tensor) {
    return tensor.unsafeGetTensorImpl()->is_wrapped_number() && tensor.is_cpu();
  }
  static int64_t GetTensorNpuFormat(const at::Tensor& tensor) { return get_npu_format(tensor); }
};

struct OpPreparation {
  static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
    return at::empty(sizes, options);
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like, c10::IntArrayRef sizes) {
    return at::empty(sizes, like.options());
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like) {
    return at::empty(like.sizes(), like.options());
  }
  static at::Tensor apply_tensor_with_sizes(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
    return at::empty(sizes, options);
  }
  static at::Tensor apply_tensor_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                             int64_t format, bool /*keep_format*/ = false) {
    return empty_with_format(sizes, options, format);
  }
  static at::Tensor apply_tensor(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                 const at::Tensor& like) {
    return empty_with_format(sizes, options, get_npu_format(like));
  }
  static at::Tensor apply_tensor(const at::Tensor& like, c10::IntArrayRef sizes) {
    return apply_tensor(sizes, like.options(), like);
  }
  static at::Tensor apply_tensor(const at::Tensor& like, const c10::TensorOptions& options) {
    return apply_tensor(like.sizes(), options, like);
  }
  static at::Tensor apply_tensor(const at::Tensor& like) { return apply_tensor(like, like.sizes()); }

  static at::Tensor unsafe_empty_workspace(uint64_t bytes) {
    return at::empty({static_cast<int64_t>(bytes)},
                     at::TensorOptions(npusan::pytorch::kNpu).dtype(at::kByte));
  }

  static aclDataType convert_to_acl_data_type(at::ScalarType type) {
    return CalcuOpUtil::ConvertToAclDataType(type);
  }
  static at::Tensor copy_tensor_host_to_device(const at::Tensor& tensor) {
    return CalcuOpUtil::CopyTensorHostToDevice(tensor);
  }
  static at::Tensor copy_scalar_to_device(const c10::Scalar& value, at::ScalarType type) {
    return CalcuOpUtil::CopyScalarToDevice(value, type);
  }
  static bool is_scalar_wrapped_to_tensor(const at::Tensor& tensor) {
    return CalcuOpUtil::IsScalarWrappedToTensor(tensor);
  }
  static bool IsCPUScalar(const at::Tensor& tensor) { return tensor.dim() == 0 && tensor.is_cpu(); }
  static int64_t get_tensor_npu_format(const at::Tensor& tensor) { return get_npu_format(tensor); }
};

inline at::Tensor allocate_workspace(uint64_t bytes, aclrtStream stream) {
  const c10::StreamGuard guard(c10_npu::getStreamFromExternal(stream, -1).unwrap());
  return OpPreparation::unsafe_empty_workspace(bytes);
}

}  // namespace at_npu::native
