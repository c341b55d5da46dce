// Faults among SIMT threads.
#pragma once

#include "host_analyzer/base/memory_object.h"
#include "host_analyzer/base/mode.h"
#include "host_analyzer/findings/finding.h"

namespace npusan::fault {

struct ThreadAccess {
  FindingSite site;
  Mode mode;
};

// Between two warps or two blocks.
struct ThreadRace {
  static constexpr Kind kKind = Kind::Race;
  const MemoryObject& object;
  Range bytes;
  ThreadAccess later;
  ThreadAccess earlier;
  std::optional<Frame> barrierBefore;  // if a barrier there would order them
};
Finding describe(const ThreadRace& fault);

struct LanesClash {
  static constexpr Kind kKind = Kind::Race;
  const MemoryObject& object;
  Range bytes;
  FindingSite second;
  FindingSite first;
};
Finding describe(const LanesClash& fault);

struct StaleThreadLine {
  static constexpr Kind kKind = Kind::CacheHazard;
  const MemoryObject& allocation;
  i64 line;
  FindingSite load;
  FindingSite write;
  bool filledByEarlierFunction;
};
Finding describe(const StaleThreadLine& fault);

struct BadThreadCount {
  static constexpr Kind kKind = Kind::InvalidOperand;
  FindingSite site;
  ThreadsBegin begin;
};
Finding describe(const BadThreadCount& fault);

struct ThreadStackOverflow {
  static constexpr Kind kKind = Kind::OutOfBounds;
  FindingSite site;
};
Finding describe(const ThreadStackOverflow& fault);

}  // namespace npusan::fault
