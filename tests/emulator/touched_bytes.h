// The two independent accounts of an instruction, in one form: which bytes it reads and writes.
#pragma once

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "emulator/memory/core.h"
#include "host_analyzer/footprint/footprint.h"

namespace npusan::test {

class TouchedBytes {
 public:
  // By owner, space, and whether it is a write. Sorted and merged [begin, end) pairs.
  using Runs = std::map<std::tuple<int, int, bool>, std::vector<std::pair<i64, i64>>>;

  // Notes every access that the model makes through `core` from now on.
  void watch(model::Core& core, Owner owner = Owner::Self) {
    core.observer = [this, owner](Address address, u64 size, bool write) {
      const auto begin = static_cast<i64>(address.offset);
      add(owner, address.space, write, {begin, begin + static_cast<i64>(size)});
    };
  }

  // Notes a footprint's accesses, except those of operands with the role `without`.
  void add(const Footprint& footprint, Role without = Role::Values) {
    for (const Access& access : footprint.accesses) {
      const Operand& operand = footprint.operands[access.operand];
      if (operand.role == without) continue;
      access.region.forEachRun(
          [&](Range run) { add(operand.owner, operand.start.space, operand.mode != Mode::Read, run); });
    }
  }

  Runs runs() const {
    Runs merged;
    for (auto [key, ranges] : ranges_) {
      std::ranges::sort(ranges);
      auto& out = merged[key];
      for (const auto& [begin, end] : ranges) {
        if (out.empty() || begin > out.back().second) out.emplace_back(begin, end);
        out.back().second = std::max(out.back().second, end);
      }
    }
    return merged;
  }

 private:
  void add(Owner owner, Space space, bool write, Range range) {
    ranges_[{indexOf(owner), indexOf(space), write}].emplace_back(range.begin, range.end);
  }

  Runs ranges_;
};

}  // namespace npusan::test
