// Each core's scalar accesses to GM go through a private write-back cache of 64-byte lines that
// nothing keeps coherent, not even with the same core's copies. Only dcci and the end of the
// kernel are sure to write a line back or to drop it.
#pragma once

#include <unordered_set>
#include "host_analyzer/checkers/kernel/events.h"
#include "host_analyzer/findings/diagnostics/races.h"

namespace npusan {

class CacheChecker {
 public:
  CacheChecker(const LaunchContext& context, OpenLaunch& launch)
      : context_(&context), launch_(&launch), flushes_(launch.flushes.get()) {}

  // Before the access enters the history.
  void check(const Actor& actor, const Touch& touch, const Clock& known, History& history);

  // If not, an access that is in no line with any other has nothing to be checked against.
  bool anyStaleLines() const { return staleLines_ > 0; }

  void noteFlush(const Actor& actor, const CacheFlush& flush);
  // A polling read has seen another core's write.
  void noteObserved(const Actor& poll, const Touch& touch, const Series& write);

  // A kernel can be built so that its end drops the cache, and writes nothing back.
  void checkEnd() const;

  // A message of the Matmul API's queue fills two lines.
  void noteMailbox(i64 address) {
    mailboxLines_.insert({lineAt(address), lineAt(address) + kCacheLineBytes});
  }
  bool inMailbox(i64 address) const { return mailboxLines_.contains(lineAt(address)); }

 private:
  // A write that a cached copy of its line has missed.
  struct MissedWrite {
    Actor actor;
    LineMask bytes;
  };

  struct Current {
    const Actor& actor;
    const Touch& touch;
    const Clock& known;
  };

  using Hazard = fault::Hazard;

  void checkAgainstCached(const Current& now, const Series& earlier);
  void checkAgainstWrite(const Current& now, const Series& write);
  void checkOwnStaleLines(const Current& now);
  // Of one core's dci, or with null of the end of the kernel.
  void checkDrop(const Actor* dci) const;
  void checkWrittenBack(const Buffer& buffer, const Series& stores, const Actor* dci) const;
  void markStale(u32 core, i64 line, const MissedWrite& write);
  void report(Hazard hazard, const Current& now, const Actor& other, i64 line, LineMask written);

  const LaunchContext* context_;
  OpenLaunch* launch_;
  FlushLog* flushes_;
  std::unordered_map<u32, std::unordered_map<i64, std::vector<MissedWrite>>> missed_;  // by core and line
  u64 staleLines_ = 0;                                                                 // ever marked
  std::unordered_set<i64> mailboxLines_;
};

}  // namespace npusan
