// The threads of a core load GM through a cache of 128-byte lines. It writes through, and hears nothing of
// what other cores and the core's other pipes write.
#pragma once

#include "host_analyzer/checkers/threads/thread_shadow.h"

namespace npusan {

class ThreadCaches {
 public:
  struct Copy {
    u32 core;
    Epoch filled;
    LineBytes stale = 0;
    Actor writer;  // the last to make any stale
  };

  bool empty() const { return lines_.empty(); }

  // Also tells whether the load has only now brought the line.
  std::pair<Copy*, bool> load(u32 core, i64 line, Epoch now);
  // The writer is made only if a copy misses the write.
  template <class MakeWriter>
  void noteWrite(u32 core, bool byThread, i64 line, LineBytes bytes, MakeWriter writer) {
    const auto found = lines_.find(line);
    if (found == lines_.end()) return;
    for (Copy& copy : found->second) {
      const bool seesIt = byThread && copy.core == core;
      copy.stale = seesIt ? copy.stale & ~bytes : copy.stale | bytes;
      if (!seesIt) copy.writer = writer();
    }
  }
  void noteWriteOfPipe(const Actor& actor, const Region& region);

  void drop(u32 core, i64 line);
  void dropAll(u32 core);

 private:
  std::unordered_map<i64, std::vector<Copy>> lines_;
  std::unordered_map<u32, std::vector<i64>> filledBy_;
  Range hull_{Region::kFar, -Region::kFar};
};

}  // namespace npusan
