// What orders the accesses inside one vector function. The rules are in docs/ascend950.md.
#pragma once

#include <array>
#include <vector>

#include "host_analyzer/base/actor.h"
#include "host_analyzer/base/region.h"
#include "recorder/records/vector_functions.h"

namespace npusan {

class FunctionOrder {
 public:
  struct Access {
    Actor actor;
    AccessStream stream;
    u32 variable = 0;
    ValueId value = kConstantValue;
  };
  struct Conflict {
    Access earlier;
    Range bytes;
  };

  void restart();
  void add(const RegisterFlow& flow);
  void add(const MemoryBarrier& barrier);

  // Makes this the current access.
  void begin(const Access& access);
  // Some of its bytes, which lie in UB. Gives the earlier accesses that they race with, until the next call.
  const std::vector<Conflict>& touch(const Region& region);

 private:
  static constexpr u32 kNone = ~0U;
  // For each stream, its accesses with a lower number are complete.
  using Complete = std::array<u32, kEnumSize<AccessStream>>;

  struct Numbered : Access {
    u32 firstStore = kNone;  // that depends on this load
  };
  struct Value {
    u32 sources = kNone;  // a list in `edges_`
    u32 load = kNone;
    Complete complete{};  // before it exists
    bool stored = false;  // it, or something made from it
    u32 visitedBy = kNone;
  };
  struct Edge {
    ValueId source;
    u32 next;
  };
  // Each block has a list of these, with the latest first.
  struct Entry {
    u32 access;
    u32 bytes;  // a bit for each
    u32 next;
  };

  Value* find(ValueId id) { return id > kConstantValue && id < values_.size() ? &values_[id] : nullptr; }
  Value* make(ValueId id);
  // Goes from a value to those that it was made from, for as long as `visit` says so.
  template <class Visitor>
  void walkSources(ValueId start, Visitor visit);
  void touchBlock(u32 block, u32 bytes);
  bool precedesCurrent(u32 earlier);

  std::vector<Numbered> accesses_;
  std::vector<Value> values_;
  std::vector<Edge> edges_;
  std::vector<Entry> entries_;
  std::vector<u32> latestOfBlock_;
  std::vector<u32> touchedBlocks_;
  std::array<Complete, kEnumSize<AccessStream>> before_{};  // the next access of each stream
  std::vector<ValueId> pending_;
  u32 searches_ = 0;
  std::vector<Conflict> conflicts_;
};

}  // namespace npusan
