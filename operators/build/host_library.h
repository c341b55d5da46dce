// Builds an operator's op_host, with what it needs from the rest of its repository.
#pragma once

#include <memory>

#include "operators/build/workshop.h"
#include "operators/tiling/server.h"

namespace npusan::op {

struct HostLibrary {
  std::unique_ptr<TilingServer> server;
  std::vector<fs::path> sources;
  std::string leftOut;  // the first source of another project that does not compile, and why
};

// Throws if it does not compile or load.
HostLibrary buildHostLibrary(const Project& project, Workshop& workshop);

}  // namespace npusan::op
