// Finds the flags and barriers that cure the races inside cores, and tries each on the recorded run.
#pragma once

#include "host_analyzer/base/source_tree.h"
#include "host_analyzer/patch/trial.h"

namespace npusan {

// Sets the verdict's `patch`, and each cured race's `edits`. With `explain`, each race also gets its
// `patchNote`.
void planPatch(Verdict& verdict, const RecordedRun& run, const SourceTree& tree, bool explain);

}  // namespace npusan
