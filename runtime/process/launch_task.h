// A launch as a task of its stream. It may wait, for GM to change or for cores, while other tasks run.
#pragma once

#include "plugin/abi/abi.h"
#include "runtime/process/libraries.h"
#include "runtime/streams/streams.h"

namespace npusan::model {

struct KernelCall {
  Kernel kernel;  // its name outlasts the library
  std::shared_ptr<Library> library;
  std::vector<u8> arguments;
  u32 blocks;
  // If set, it gives the arguments as the kernel starts.
  std::function<std::vector<u8>()> readArguments;
  PointerRange argumentsInGm{};          // if they are the program's own
  std::shared_ptr<const void> operands;  // that the runtime has copied to the device for it
  std::optional<u64> dynamicUbBytes;     // if the launch states them
  // Of a pure SIMT kernel.
  Dim3 grid{};
  Dim3 threads{};
};

Task launchTask(std::shared_ptr<const KernelCall> call);

}  // namespace npusan::model
