// Arrays that the source declares in an on-chip buffer, such as `__ubuf__ float tile[256]`.
#pragma once

#include <llvm/IR/Module.h>

#include <optional>

namespace npusan::pass {

// Replaces each by its offset. A kernel's arrays start at 0 in the order of their declaration,
// and an `extern` array names the space after them.
void placeStaticBuffers(llvm::Module& module);

// After that: where its dynamic memory begins. Nothing if it has no array in UB.
std::optional<uint32_t> staticUbBytesOf(const llvm::Function& kernel);

}  // namespace npusan::pass
