// Lists each kernel with the runtime, so that a host can launch it by its name or its address, with arguments
// that are laid out as the chip wants them.
#pragma once

#include <llvm/IR/Module.h>

namespace npusan::pass {

// The host's calling convention takes small structs apart. This must see a device side as Clang made it.
void rememberParameters(llvm::Module& module);

// `descriptor` is the stub's model::Kernel, and `device` its definition on a device side.
void listKernel(llvm::Function& stub, llvm::Constant* descriptor, const llvm::Function& device);

}  // namespace npusan::pass
