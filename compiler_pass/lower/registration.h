#pragma once

#include <llvm/IR/Module.h>

#include "recorder/chip/hardware.h"

namespace npusan::pass {

// Tells the runtime when the device code is loaded and unloaded, which chip it is for, and which variables it
// may reach through pointers.
void registerDeviceCode(llvm::Module& module, Chip chip);

}  // namespace npusan::pass
