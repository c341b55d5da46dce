// The npu devices of the process, with their streams.
#pragma once

#include "npusan_torch/backend.h"

namespace npusan::pytorch {

// Whether the process has used a device, and whether it is a fork of one that had.
bool isInitialised();
bool isInBadFork();

// Tells npusan that the records are complete, however the process then ends. Tensors that end later are not
// told.
void finalise();
bool isFinalised();

// Makes a device the thread's, for PyTorch and for ACL, while it lives.
class OnDevice {
 public:
  explicit OnDevice(c10::Device device);
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice();

 private:
  c10::Device before_;
};

aclrtStream currentStreamOf(c10::Device device);

}  // namespace npusan::pytorch
