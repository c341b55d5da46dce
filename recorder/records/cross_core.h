// Who takes part in a signal between cores.
#pragma once

#include "recorder/records/sync.h"

namespace npusan {

// Evenly spaced cores of a launch.
struct CoreSet {
  u32 first = 0;
  u32 groups = 0;
  u32 perGroup = 0;
  u32 groupSize = 0;
  u32 limit = ~0U;  // only so many of them

  constexpr u32 size() const { return groups * perGroup < limit ? groups * perGroup : limit; }
  constexpr bool contains(u32 core) const {
    if (size() == 0 || core < first || core > (*this)[size() - 1]) return false;
    return groups == 1 || (core - first) % groupSize < perGroup;
  }
  constexpr u32 operator[](u32 index) const {
    return first + index / perGroup * groupSize + index % perGroup;
  }
};

// A round needs one signal from every sender, and then adds 1 to a counter of every receiver.
struct CrossCoreRoute {
  CoreSet senders;
  CoreSet receivers;
  u32 counter = 0;
  u64 key = 0;  // equal for the signals of one round
};

// The 950's intra-block counters are numbered after the ordinary ones.
constexpr u32 counterOf(const LaunchShape& shape, u32 core, const CrossCoreWait& wait) {
  if (!wait.intraBlock) return wait.id;
  return kCrossCoreIds + (shape.kindOf(core) == CoreKind::Cube ? wait.id : wait.id % kCrossCoreIds);
}

// There are no receivers if the signal makes no sense in this launch.
constexpr CrossCoreRoute routeOf(const LaunchShape& shape, u32 core, const CrossCoreSignal& signal) {
  const CoreKind kind = shape.kindOf(core);
  const u32 block = shape.blockOf(core);
  const auto inBlock = [&](CoreKind member) {
    return CoreSet{shape.coreAt(block, member), 1, shape.perBlock(member), shape.groupSize()};
  };
  const CoreSet others = inBlock(kind == CoreKind::Cube ? CoreKind::Vector : CoreKind::Cube);
  CrossCoreRoute route{inBlock(kind), {}, signal.id};
  switch (signal.mode) {
    case CrossCoreMode::AllOfKind:
      route.senders =
          route.receivers = {shape.coreAt(0, kind), shape.blocks, shape.perBlock(kind), shape.groupSize()};
      break;
    case CrossCoreMode::VectorPair:
      if (kind == CoreKind::Vector) route.receivers = route.senders;
      break;
    case CrossCoreMode::CubeAndVectors: route.receivers = others; break;
    case CrossCoreMode::IntraBlock: {
      // The cube core's ids from 16 on belong to the second vector core.
      const u32 subBlock = kind == CoreKind::Cube ? signal.id / kCrossCoreIds : shape.subBlockOf(core);
      route.senders = {core, 1, 1, 0};
      route.counter =
          kCrossCoreIds + signal.id % kCrossCoreIds + (kind == CoreKind::Cube ? 0 : subBlock * kCrossCoreIds);
      if (kind == CoreKind::Vector) route.receivers = others;
      if (kind == CoreKind::Cube && subBlock < others.size()) route.receivers = {others[subBlock], 1, 1, 0};
      break;
    }
    case CrossCoreMode::Reserved: break;
  }
  route.key = u64{route.senders.first} << 16U | indexOf(signal.mode) << 8U | signal.id;
  return route;
}

}  // namespace npusan
