// npusan's stand-in for the C++ interface of torch_npu. The names are the vendor's, and it compiles as C++17.
#pragma once

#include "npusan_torch/commands.h"
#include "npusan_torch/devices.h"
#include "npusan_torch/errors.h"
#include "npusan_torch/formats.h"
#include "npusan_torch/streams.h"
