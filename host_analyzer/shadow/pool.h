// What a program has said about how it divides one GM allocation.
#pragma once

#include <map>

#include "host_analyzer/base/memory_object.h"
#include "host_analyzer/base/region.h"
#include "host_analyzer/base/stacks.h"
#include "recorder/dump/messages.h"

namespace npusan {

struct PoolHeap {
  Range bounds;
};

// Disjoint items, by their start.
template <class Item>
class RangeMap : public std::map<i64, Item> {
 public:
  Item* holding(i64 address) {
    const auto first = firstEndingAfter(address);
    return first != this->end() && first->first <= address ? &first->second : nullptr;
  }
  void eraseMeeting(Range range) { this->erase(firstEndingAfter(range.begin), this->lower_bound(range.end)); }
  // It takes the place of those it overlaps.
  void put(const Item& item) {
    eraseMeeting(item.bounds);
    this->emplace(item.bounds.begin, item);
  }

 private:
  auto firstEndingAfter(i64 address) {
    const auto above = this->upper_bound(address);
    return above != this->begin() && std::prev(above)->second.bounds.end > address ? std::prev(above) : above;
  }
};

// Inside a heap only live blocks may be used. Freed blocks stay until their bytes are used again.
struct Pool {
  RangeMap<PoolHeap> heaps;
  RangeMap<PoolBlock> blocks;
};

}  // namespace npusan
