// After inlining: follows addresses back to their tags, and removes those.
#pragma once

#include <llvm/IR/Module.h>

namespace npusan::pass {

// Marks each access whose pointer came from a tile with that tile, whichever others lie at its address.
void tieAccessesToTiles(llvm::Module& module);

// Gives the mark of each slice its distance from the tensor that it was cut from, as its last operand.
void tieSlicesToTensors(llvm::Module& module);

// Marks each load and store of a register with the tensor or the array that its pointer came from.
void tieRegistersToBuffers(llvm::Module& module);

}  // namespace npusan::pass
