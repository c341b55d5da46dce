// What the program holds for an object of the runtime. A handle is a number that is never used
// again, so a stale or wild one is recognised.
#pragma once

#include <bit>
#include <map>

#include "recorder/base/reflection.h"

namespace npusan::model {

// One series for all types, so that a handle of the wrong type is recognised too.
inline u64 lastHandle = 0;

// Guarded by the process's lock. There is one table for each type.
template <class Object>
class Handles {
 public:
  static void* add(Object object) {
    void* handle = std::bit_cast<void*>(++lastHandle);
    table().objects.emplace(handle, std::move(object));
    return handle;
  }

  // Null if it is not a live handle.
  static Object* find(const void* handle) {
    const auto entry = table().objects.find(handle);
    return entry != table().objects.end() ? &entry->second : nullptr;
  }

  static bool remove(const void* handle) { return table().objects.erase(handle) > 0; }

 private:
  struct Table {
    std::map<const void*, Object> objects;
  };

  static Table& table() {
    static Table& one = *new Table;  // outlives the program's destructors
    return one;
  }
};

}  // namespace npusan::model
