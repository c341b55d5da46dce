// Stands in for `ld.lld -m aicorelinux`, which joins kernel binaries.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace npusan::driver {

// As the first argument.
constexpr llvm::StringLiteral kAsVendorLinker = "--as-vendor-linker";

// The result is relocatable, as builds link it again. The runtime finishes it when a program loads it.
llvm::Error linkKernelBinary(llvm::ArrayRef<const char*> arguments);

}  // namespace npusan::driver
