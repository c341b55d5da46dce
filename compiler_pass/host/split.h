// One source file holds host and device code. These steps cut its module down to one side each,
// so that the sides can be linked into one object.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>

#include <map>

#include "compiler_pass/host/launch_glue.h"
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
  bool freesLibraryUb = false;
  bool freesSpillUb = false;
  bool makesBinary = false;  // the host finds the kernels by name, once it has loaded the file
};

// What a file's device sides say of one kernel. The arrays go by the kind of core.
struct DeviceKernel {
  std::optional<LaunchShape> declared;
  bool exists[2] = {};
  bool usesOwnInstructions[2] = {};
  const llvm::Function* definition = nullptr;
  bool exported = false;
  ThreadTraits threads;
};
using DeviceKernels = llvm::MapVector<std::string, DeviceKernel, std::map<std::string, unsigned>>;

// The kind of core that a source is always parsed for.
CoreKind firstSideOf(const Target& target);

bool hasDeviceCode(const llvm::Module& module);

// Whether a module, parsed for any side, has code that this kind of core may run.
bool hasCodeFor(const llvm::Module& module, const Target& target, CoreKind side);

// Keeps this side's kernels and exported device functions, under names of their own, and runs
// the device passes. Adds the kernels to `kernels`, by their portable names.
void buildDeviceSide(llvm::Module& module, const llvm::Module& host, const Target& target, CoreKind side,
                     const Options& options, DeviceKernels& kernels);

// Makes each kernel a stub that stages a launch, and drops other device code. A kernel that does not state
// its cores gets those whose instructions it reaches. Fails if the sides disagree about a kernel.
llvm::Error buildHostSide(llvm::Module& module, const Target& target, const Options& options,
                          const DeviceKernels& kernels);

// For ordinary C or C++. It changes only a module that calls the runtime, as another may be linked without
// it.
void buildPlainCode(llvm::Module& module, const Options& options);

// Moves a device side into the host's module.
void linkSides(llvm::Module& host, std::unique_ptr<llvm::Module> device);

}  // namespace npusan::pass
