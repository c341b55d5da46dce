// How far the occurrences of a finding go outside which buffers. Its description has only one of them.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "host_analyzer/base/region.h"
#include "host_analyzer/base/stacks.h"
#include "host_analyzer/findings/kinds.h"
#include "recorder/chip/hardware.h"

namespace npusan {

struct BufferAccess {
  std::string mode;  // as in FindingSite::access
  std::optional<Space> space;
  StackId allocatedAt = kNoStack;
  u64 bufferSize = 0;

  auto operator<=>(const BufferAccess&) const = default;
};

struct Reach {
  u64 address = 0;  // of the lowest such buffer
  // The least and the greatest distance at which an occurrence ends.
  u64 nearest = 0;
  u64 furthest = 0;
};

using Reaches = std::map<BufferAccess, Reach>;

// For these kinds the buffer and the distance tell one fault of a statement from another.
constexpr bool gathersReaches(Kind kind) { return kind == Kind::OutOfBounds || kind == Kind::Misaligned; }

inline Reach reachOf(Range bytes, Range bounds) {
  const u64 distance = bytes.end > bounds.end       ? static_cast<u64>(bytes.end) - bounds.end
                       : bytes.begin < bounds.begin ? static_cast<u64>(bounds.begin) - bytes.begin
                                                    : 0;
  return {static_cast<u64>(bounds.begin), distance, distance};
}

inline void addReach(Reaches& reaches, const BufferAccess& access, const Reach& reach) {
  Reach& known = reaches.try_emplace(access, reach).first->second;
  known = {std::min(known.address, reach.address), std::min(known.nearest, reach.nearest),
           std::max(known.furthest, reach.furthest)};
}

}  // namespace npusan
