// Replays a recorded run as if its source had more flags and barriers.
#pragma once

#include <functional>
#include <memory>

#include "host_analyzer/checkers/options.h"
#include "host_analyzer/findings/verdict.h"
#include "host_analyzer/patch/sources.h"

namespace npusan {

struct Insertion {
  const Statement* before;
  Sync sync;
  // Records do not show where a statement begins. It begins after those of another, and if this is set,
  // whenever its first instruction comes again.
  bool repeats;
};

struct CureTrial {
  explicit CureTrial(Stacks& stacks) : verdict(stacks) {}

  Verdict verdict;
  std::set<StackId> callers;  // the paths that lead to the last insertion
  std::set<CoreKind> kinds;   // of the cores that reach it, in launches that have both
  // Only if there is no insertion.
  CompiledSources sources;
  std::set<std::tuple<std::string, Pipe, Pipe, int>> flagsOfKernels;
};

struct RecordedRun {
  std::vector<std::string> dumps;
  u64 records = 0;  // the dumps have fewer if the disk was full
  AnalysisOptions analysis;
  std::function<bool()> goOn;
};

using FindStatement = std::function<const Statement*(const Frame&)>;

std::unique_ptr<CureTrial> tryOnRecords(const RecordedRun& run, const std::vector<Insertion>& insertions,
                                        const FindStatement& findStatement, Stacks& stacks);

}  // namespace npusan
