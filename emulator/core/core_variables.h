// Globals of which each core has its own copy (__BLOCK_LOCAL__). Compiled code sees one address,
// so the scheduler swaps the contents when it changes cores.
#pragma once

#include <bit>
#include <cstring>
#include <map>
#include <vector>

#include "plugin/abi/mem_info.h"

namespace npusan::model {

class CoreVariables {
 public:
  // Several files may register one inline variable.
  void add(u8* address, u64 size) {
    if (variables_.try_emplace(address, Place{initial_.size(), size}).second) {
      initial_.insert(initial_.end(), address, address + size);
    }
  }

  // Those of a library that is unloaded.
  void remove(PointerRange library) {
    std::erase_if(variables_,
                  [library](const auto& entry) { return library.contains(std::bit_cast<u64>(entry.first)); });
  }

  // A core's `values` start empty, and gain the initial value of each variable that they lack.
  void restore(std::vector<u8>& values) const {
    values.insert(values.end(), initial_.begin() + std::ssize(values), initial_.end());
    for (const auto& [address, place] : variables_) std::memcpy(address, &values[place.offset], place.size);
  }
  void save(std::vector<u8>& values) const {
    for (const auto& [address, place] : variables_) std::memcpy(&values[place.offset], address, place.size);
  }

 private:
  struct Place {
    u64 offset;
    u64 size;
  };
  std::map<u8*, Place> variables_;
  std::vector<u8> initial_;
};

}  // namespace npusan::model
