// What PyTorch asks of an accelerator besides streams and memory: pinned memory and random numbers.
#pragma once

#include <ATen/core/Generator.h>

namespace npusan::pytorch {

bool isPinned(const void* address);

// A generator of the CPU, which serves all devices.
void setDefaultGenerator(at::Generator generator);
// The generator of the CPU that stands for an npu's, or for none.
at::Generator hostGeneratorFor(const std::optional<at::Generator>& generator);

}  // namespace npusan::pytorch
