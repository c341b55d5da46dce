// Checks on whole allocations and on the blocks that a program carves out of them.
#pragma once

#include "host_analyzer/checkers/scene.h"

namespace npusan {

FindingSite hostSite(std::string_view access, std::string_view call, StackId stack);

// One for each process.
class PoolChecker {
 public:
  PoolChecker(Verdict& verdict, Allocations& allocations) : verdict_(&verdict), allocations_(&allocations) {}

  void apply(const PoolChange& change, StackId stack);

  // For an allocation that is freed, or still held when the process ends.
  void reportLeaks(const Buffer& buffer, bool atExit) const;
  void reportUnused(const Buffer& buffer) const;

 private:
  void add(Buffer& buffer, const PoolChange& change, Range bytes, StackId stack);
  void release(Buffer* buffer, const PoolChange& change, i64 address, StackId stack);

  Verdict* verdict_;
  Allocations* allocations_;
};

// Notes the bytes as used, and checks them against the pool's blocks. Each returns false after a finding.
bool checkPools(const Scene& scene, const MemoryEvent& event);
bool checkPools(Verdict& verdict, Buffer& buffer, Range bytes, Mode mode, const FindingSite& site);

}  // namespace npusan
