// How the inline functions of these headers reach the back end, which registers itself with PyTorch.
#pragma once

#include <ATen/core/TensorBase.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "acl/acl.h"

namespace npusan::pytorch {

constexpr c10::DeviceType kNpu = c10::DeviceType::PrivateUse1;

struct Backend : c10::impl::DeviceGuardImplInterface {
  // Makes the current device the thread's ACL device too.
  virtual void activate() const = 0;
  // As c10_npu::SocVersion numbers the products.
  virtual int socVersion() const = 0;
  virtual aclrtStream handleOf(c10::Stream stream) const = 0;
  virtual c10::Stream streamOf(aclrtStream handle, c10::DeviceIndex device) const = 0;
  virtual at::TensorBase emptyWithFormat(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                         int64_t format) const = 0;
};

inline const Backend& backend() {
  TORCH_CHECK(c10::impl::hasDeviceGuardImpl(kNpu), "the npu device needs `import torch_npu` first");
  return static_cast<const Backend&>(*c10::impl::getDeviceGuardImpl(kNpu));
}

// A negative index is the current device.
inline c10::Device deviceAt(c10::DeviceIndex index) {
  return index < 0 ? backend().getDevice() : c10::Device(kNpu, index);
}

inline void checkAcl(aclError code, const char* call) {
  if (code == ACL_SUCCESS) return;
  const char* detail = aclGetRecentErrMsg();
  TORCH_CHECK(false, call, " failed with error code ", code, detail != nullptr ? ": " : "",
              detail != nullptr ? detail : "");
}

}  // namespace npusan::pytorch
