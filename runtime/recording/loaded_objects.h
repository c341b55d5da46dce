// The program and the shared libraries that are in memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugin/abi/mem_info.h"

namespace npusan::model {

struct LoadedObject {
  struct Segment {
    PointerRange range;
    bool writable;
  };

  PointerRange image() const;

  std::string path;                   // empty for the program
  u64 bias;                           // what the loader has added to the addresses in its file
  std::vector<Segment> segments;      // in rising order
  PointerRange relocatedConstants{};  // in a writable segment, but read-only once loaded
};

std::vector<LoadedObject> loadedObjects();
std::optional<LoadedObject> objectAt(u64 address);
// How many have been unloaded so far.
u64 objectsUnloaded();

}  // namespace npusan::model
