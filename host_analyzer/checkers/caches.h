// Each core's scalar accesses to GM go through a private write-back cache of 64-byte lines that
// nothing keeps coherent, not even with the same core's copies. Only dcci and the end of the
// kernel are sure to write a line back or to drop it.
#pragma once

#include "host_analyzer/checkers/scene.h"

namespace npusan {

class CacheChecker {
 public:
  explicit CacheChecker(const Scene& scene) : scene_(&scene) {}

  // Before the access enters the history.
  void check(const Actor& actor, const Touch& touch, const Clock& known, History& history);

  // If not, an access that is in no line with any other has nothing to be checked against.
  bool anyStaleLines() const { return staleLines_ > 0; }

  void noteFlush(const Actor& actor, const CacheFlush& flush);
  // A polling read has seen another core's write.
  void noteObserved(const Actor& poll, const Touch& touch, const Series& write);

  // A message of the Matmul API's queue fills two lines.
  void noteMailbox(i64 address) {
    mailboxLines_.insert({lineOf(address), lineOf(address) + kCacheLineBytes});
  }
  bool inMailbox(i64 address) const { return mailboxLines_.contains(lineOf(address)); }

 private:
  using ByteMask = u64;  // of one line

  // A write that a cached copy of its line has missed.
  struct MissedWrite {
    Actor actor;
    ByteMask bytes;
  };

  struct Cache {
    std::vector<Epoch> wholeFlushes;
    std::unordered_map<i64, std::vector<Epoch>> lineFlushes;
    std::unordered_map<i64, std::vector<MissedWrite>> staleLines;

    bool flushedBetween(i64 line, Epoch from, Epoch until) const;
  };

  struct Current {
    const Actor& actor;
    const Touch& touch;
    const Clock& known;
  };

  enum class Hazard : u8 { NotWrittenBack, FalseSharing, NotInvalidated, StaleWriteBack };

  static i64 lineOf(i64 address) { return address & -i64{kCacheLineBytes}; }
  static ByteMask bytesInLine(const Region& region, i64 line);
  template <class Visitor>
  static void forEachSharedLine(const Series& series, const Region& region, Visitor visit);

  void checkAgainstCached(const Current& now, const Series& earlier);
  void checkAgainstWrite(const Current& now, const Series& write);
  void checkOwnStaleLines(const Current& now);
  void markStale(u32 core, i64 line, const MissedWrite& write);
  void report(Hazard hazard, const Current& now, const Actor& other, i64 line);

  const Scene* scene_;
  std::unordered_map<u32, Cache> caches_;
  u64 staleLines_ = 0;  // ever marked
  std::unordered_set<i64> mailboxLines_;
};

}  // namespace npusan
