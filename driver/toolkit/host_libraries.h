// The vendor's open host libraries, which a toolkit builds from the user's checkouts.
#pragma once

#include <string>
#include <vector>

#include "driver/toolkit/host_compiler.h"
#include "driver/toolkit/tree.h"

namespace npusan::toolkit {

struct CompiledLibrary {
  const HostLibrary* library;
  std::vector<std::string> objects;  // in the cache
};

// Each library whose repositories are among `sources`. One that does not compile is left out, with a warning.
std::vector<CompiledLibrary> compileHostLibraries(const driver::Installation& installed,
                                                  const Sources& sources);

// Puts it in lib64 under all its names, or warns that it does not link.
void addHostLibrary(const Tree& tree, const driver::Installation& installed, const CompiledLibrary& compiled);

}  // namespace npusan::toolkit
