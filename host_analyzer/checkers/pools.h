// Checks on whole allocations and on the blocks that a program carves out of them.
#pragma once

#include "host_analyzer/findings/diagnostics/allocations.h"
#include "host_analyzer/shadow/buffer.h"

namespace npusan {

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

struct Trespass {
  fault::PoolTrespass::Cause cause;
  const PoolBlock* block;
};
std::optional<Trespass> findTrespass(Pool& pool, Range span, Mode mode);

// For the search for unused memory.
void noteUse(Buffer& buffer, const Region& region);

// For an access by the host. Notes the bytes as used, and returns false after a finding.
bool checkPools(Verdict& verdict, Buffer& buffer, Range bytes, Mode mode, const FindingSite& site);

}  // namespace npusan
