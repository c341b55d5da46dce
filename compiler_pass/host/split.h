// One source file holds host and device code. These steps cut its module down to one side each,
// so that the sides can be linked into one object.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

#include "compiler_pass/ir/passes.h"
#include "recorder/chip/chips.h"

namespace npusan::pass {

struct Target {
  Chip chip = kDefaultChip;
  bool autoSync = true;
  std::optional<LaunchShape> cores;  // of a kernel that does not state its own; inferred if empty
  bool writesBackAtEnd = true;       // a kernel's end writes the data cache back
  bool maintainsCache = false;       // the compiler adds a dcci to each scalar access to GM
  u32 stackBytes = 0;                // the most that the compiler allows a kernel; 0 if it was not told
  bool makesBinary = false;          // the host finds the kernels by name, once it has loaded the file
};

// Whether a module, parsed for any side, has code that this kind of core may run.
bool hasCodeFor(const llvm::Module& module, Chip chip, CoreKind side);

// Keeps this side's kernels and exported device functions, under names of their own, and runs
// the device passes. Returns the kernels that reach this kind of core's own instructions.
llvm::StringSet<> buildDeviceSide(llvm::Module& module, Chip chip, CoreKind side, const Options& options);

// Replaces each kernel's body with a stub that stages a launch, and drops other device code.
// A kernel that does not state its cores gets those whose instructions it reaches.
void buildHostSide(llvm::Module& module, const Target& target, const Options& options,
                   const llvm::StringSet<>& usingVector, const llvm::StringSet<>& usingCube);

// Moves a device side into the host's module.
void linkSides(llvm::Module& host, std::unique_ptr<llvm::Module> device);

}  // namespace npusan::pass
