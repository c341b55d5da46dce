// The bytes of one core's tensors that library calls have used as scratch space, until they are written
// again.
#pragma once

#include <vector>

#include "host_analyzer/base/actor.h"
#include "host_analyzer/base/region.h"

namespace npusan {

class ScratchWrites {
 public:
  struct Write {
    Range bytes;
    Actor actor;
  };

  bool empty() const { return writes_.empty(); }

  void add(Range bytes, const Actor& actor) {
    forget(bytes);
    if (writes_.size() < kMostWrites) writes_.push_back({bytes, actor});
  }

  void forget(Range bytes) {
    for (size_t i = 0, count = writes_.size(); i < count; ++i) {
      const Range old = writes_[i].bytes;
      if (!old.meets(bytes)) continue;
      writes_[i].bytes.end = bytes.begin;
      if (bytes.end < old.end) writes_.push_back({{bytes.end, old.end}, writes_[i].actor});
    }
    std::erase_if(writes_, [](const Write& write) { return write.bytes.empty(); });
  }

  // Cut down to some bytes that the region has too.
  std::optional<Write> meeting(const Region& region) const {
    for (const Write& write : writes_) {
      if (const auto shared = region.overlap(Region(write.bytes.begin, write.bytes.size())))
        return Write{*shared, write.actor};
    }
    return std::nullopt;
  }

 private:
  // A call writes a few runs, and the next mostly writes the same ones.
  static constexpr size_t kMostWrites = 64;

  std::vector<Write> writes_;
};

}  // namespace npusan
