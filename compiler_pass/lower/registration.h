#pragma once

#include <llvm/IR/Module.h>

#include "recorder/chip/hardware.h"

namespace npusan::pass {

// Tells the runtime when the device code is loaded and unloaded, which chip it is for, and which variables it
// may reach through pointers.
void registerDeviceCode(llvm::Module& module, Chip chip);

// An ordinary global stays the host's, and so does all that its initialiser leads to. Device code that names
// the global can reach that too.
void registerReachedData(llvm::Module& host, const llvm::Module& device);

}  // namespace npusan::pass
