// Arrays that the source declares in an on-chip buffer, such as `__ubuf__ float tile[256]`.
#pragma once

#include <llvm/IR/Module.h>

namespace npusan::pass {

// Replaces each by its offset. A kernel's arrays start at 0 in the order of their declaration,
// and an `extern` array names the space after them.
void placeStaticBuffers(llvm::Module& module);

}  // namespace npusan::pass
