// Runs Clang on the sources of a host library, and keeps the objects in the user's cache.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "driver/command/installation.h"
#include "driver/toolkit/sources.h"

namespace npusan::toolkit {

struct HostLibrary {
  const char* name;     // as in -lNAME
  const char* purpose;  // follows "libraries for"
  std::span<const char* const> repositories;
  // Files, or folders with all their sources, as REPOSITORY/PATH. npusan's own are under "npusan".
  std::span<const char* const> sources;
  // Headers that most of the sources read. Those that exist are precompiled.
  std::span<const char* const> commonHeaders;
  std::span<const char* const> otherNames;
};

// The sources are at fault. Has the start of what the compiler or the linker said.
struct BuildFailure : std::runtime_error {
  using runtime_error::runtime_error;
};

// Compiles, on all cores, the objects that the cache lacks for these contents of the sources.
std::vector<std::string> compileObjects(const HostLibrary& library, const driver::Installation& installed,
                                        const Sources& sources);

// The shared library has the log and securec.h in it, and needs nothing else of npusan's.
void linkObjects(std::span<const std::string> objects, const driver::Installation& installed,
                 const std::filesystem::path& output);

}  // namespace npusan::toolkit
