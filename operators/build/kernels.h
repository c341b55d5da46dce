// Builds an operator's kernel as the vendor's build does: with the types of a row, its tiling structs and an
// entry.
#pragma once

#include "operators/build/kernel_markers.h"
#include "operators/build/workshop.h"
#include "operators/project/kernel_includes.h"
#include "operators/project/kernel_settings.h"

namespace npusan::op {

struct KernelChoice {
  u32 row;
  u64 key;
  bool deterministic = false;

  auto operator<=>(const KernelChoice&) const = default;
};

class Kernels {
 public:
  Kernels(const Project& project, const Definition& definition, Workshop& workshop);

  // Whether the kernel is known to have no code for that key. It is once a build for that row has been
  // planned.
  bool lacks(KernelChoice choice) const;
  bool hasDeterministicMode() const { return hasDeterministicMode_; }
  // Of the rows that have been looked at.
  std::set<u64> declaredKeys() const;
  // The same, after looking at this row.
  std::set<u64> keysOfRow(u32 row) { return markersOf({row, 0}), declaredKeys(); }

  // Rows and keys share a build where the source allows. Besides those that are needed, it makes up to
  // `mostBuilds` in all, and first those that add keys.
  // Throws if none compiles, and returns what is wrong with those that do not.
  Words build(const std::vector<KernelChoice>& needed, const std::vector<KernelChoice>& wanted,
              u32 mostBuilds);
  // Null if it has not been built.
  const fs::path* libraryOf(KernelChoice choice) const;

 private:
  struct Build {
    std::string kernelType;
    std::set<u64> keys;
    std::vector<KernelChoice> served;
    bool needed = false;
  };

  std::string macrosOfRow(u32 row) const;
  std::string macrosOf(KernelChoice choice) const;
  const KernelMarkers& markersOf(KernelChoice choice);
  std::vector<Build> plan(const std::vector<KernelChoice>& needed, const std::vector<KernelChoice>& wanted,
                          u32 mostBuilds);
  std::string sourceOf(const Build& build);
  Step stepFor(const std::string& source, const Words& options, std::string suffix) const;

  const Project& project_;
  const Definition& definition_;
  Workshop& workshop_;
  KernelSettings settings_;
  KernelIncludes includes_;
  std::string text_;  // of all its files
  Words rowMacros_;
  bool needsConstantKey_;
  bool hasDeterministicMode_;
  fs::path folder_;
  std::map<std::string, KernelMarkers> markers_;  // by the macros that they were read under
  std::map<KernelChoice, fs::path> libraries_;
};

}  // namespace npusan::op
