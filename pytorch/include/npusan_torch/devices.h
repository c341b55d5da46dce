// Choosing a device, and asking about it.
#pragma once

#include <ATen/ATen.h>
#include <c10/core/DeviceGuard.h>

#include "npusan_torch/backend.h"

namespace c10_npu {

inline c10::DeviceIndex device_count() noexcept { return npusan::pytorch::backend().deviceCount(); }
inline c10::DeviceIndex device_count_ensure_non_zero() { return device_count(); }
inline c10::DeviceIndex current_device() { return npusan::pytorch::deviceAt(-1).index(); }

inline void set_device(c10::DeviceIndex device) {
  npusan::pytorch::backend().setDevice(npusan::pytorch::deviceAt(device));
  npusan::pytorch::backend().activate();
}

inline aclError GetDevice(int32_t* device) { return *device = current_device(), ACL_SUCCESS; }
inline aclError SetDevice(c10::DeviceIndex device) {
  if (device < 0 || device >= device_count()) return ACL_ERROR_RT_INVALID_DEVICEID;
  return set_device(device), ACL_SUCCESS;
}

inline int ExchangeDevice(int device) {
  const int before = current_device();
  set_device(static_cast<c10::DeviceIndex>(device));
  return before;
}

inline void device_synchronize() {
  npusan::pytorch::backend().activate();
  npusan::pytorch::checkAcl(aclrtSynchronizeDevice(), "aclrtSynchronizeDevice");
}
inline bool npuSynchronizeDevice(bool /*check_error*/ = true) { return device_synchronize(), true; }

struct NPUGuard : c10::DeviceGuard {
  explicit NPUGuard(c10::Device device) : c10::DeviceGuard(device) {}
  explicit NPUGuard(c10::DeviceIndex index) : c10::DeviceGuard(npusan::pytorch::deviceAt(index)) {}

  void set_device(c10::Device device) { reset_device(device); }
};

struct OptionalNPUGuard : c10::OptionalDeviceGuard {
  OptionalNPUGuard() {}
  explicit OptionalNPUGuard(std::optional<c10::Device> device) : c10::OptionalDeviceGuard(device) {}
  explicit OptionalNPUGuard(std::optional<c10::DeviceIndex> index) {
    if (index) set_index(*index);
  }

  void set_device(c10::Device device) { reset_device(device); }
  void set_index(c10::DeviceIndex index) { reset_device(npusan::pytorch::deviceAt(index)); }
};

enum class SocVersion {
  UnsupportedSocVersion = -1,
  Ascend910PremiumA = 100,
  Ascend910ProA,
  Ascend910A,
  Ascend910ProB,
  Ascend910B,
  Ascend310P1 = 200,
  Ascend310P2,
  Ascend310P3,
  Ascend310P4,
  Ascend310P5,
  Ascend310P7,
  Ascend910B1 = 220,
  Ascend910B2,
  Ascend910B2C,
  Ascend910B3,
  Ascend910B4,
  Ascend910B4_1,
  Ascend310B1 = 240,
  Ascend310B2,
  Ascend310B3,
  Ascend310B4,
  Ascend910_9391 = 250,
  Ascend910_9392,
  Ascend910_9381,
  Ascend910_9382,
  Ascend910_9372,
  Ascend910_9362,
  Ascend910_9363,
  Ascend950 = 260
};

inline SocVersion GetSocVersion() { return static_cast<SocVersion>(npusan::pytorch::backend().socVersion()); }

}  // namespace c10_npu

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return npusan::pytorch::kNpu; }

inline bool is_npu(const at::Device& device) { return device.is_privateuseone(); }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && is_npu(tensor.device()); }

template <class Thing>
void torch_check_npu(const Thing& thing) {
  TORCH_CHECK(is_npu(thing), "Expected NPU tensor");
}

template <class Thing>
void maybe_initialize_npu(const Thing& thing) {
  if (is_npu(thing)) npusan::pytorch::backend().activate();
}

}  // namespace torch_npu::utils
