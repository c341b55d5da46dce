#include "host_analyzer/shadow/buffer.h"

#include "recorder/dump/wire.h"

namespace npusan {

Buffer& Allocations::add(Range range, bool defined) {
  auto old = buffers_.upper_bound(range.begin);
  if (old != buffers_.begin() && std::prev(old)->second.bounds.meets(range)) --old;
  for (; old != buffers_.end() && old->second.bounds.meets(range); old = buffers_.erase(old)) {
    if (!old->second.freed && !old->second.image) throw MalformedData("two live allocations overlap");
    if (old->second.history) throw MalformedData("an address is used again while a running kernel uses it");
    cache_ = {};
  }
  return buffers_.try_emplace(range.begin, Space::GM, range, defined).first->second;
}

void Allocations::forget(i64 address) {
  const auto known = buffers_.find(address);
  if (known == buffers_.end() || known->second.awaitsFree() || known->second.history) return;
  cache_ = {};
  buffers_.erase(known);
}

Buffer* Allocations::search(i64 address) {
  const auto above = buffers_.upper_bound(address);
  Buffer* nearest = nullptr;
  i64 distance = kReach;
  if (above != buffers_.begin() && address - std::prev(above)->second.bounds.end < distance) {
    nearest = &std::prev(above)->second;
    distance = address - nearest->bounds.end;
  }
  return above != buffers_.end() && above->first - address < distance ? &above->second : nearest;
}

}  // namespace npusan
