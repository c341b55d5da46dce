// Hashes of where a finding is, which stay the same when lines move or the checkout does.
// Users' files store them, so what goes into each never changes.
#pragma once

#include <string>
#include <vector>

#include "host_analyzer/findings/finding.h"

namespace npusan {

u64 stableHash(std::string_view text);

struct PlaceHash {
  u64 value = 0;           // 0 if the frames do not tell
  bool hasSource = false;  // without it, all the statements of a function are one place
};

// The `fingerprint` of reports: the kind, and the file name, function and first line of each user frame
// that npusan-cc compiled.
std::string fingerprintOf(const Finding& finding, const Stacks& stacks);

// That fingerprint, and then those that a build would have given which found fewer of the source files, or
// left the byte order mark on their first line.
std::vector<PlaceHash> possibleFingerprints(const Finding& finding, const Stacks& stacks);

// The file name, function and whole statement of each user frame, whichever compiler built it.
PlaceHash statementsOf(StackId stack, const Stacks& stacks);
// The kind, and the same for the stacks by which the finding's occurrences were folded.
PlaceHash statementsOf(const Finding& finding, const Stacks& stacks);

// For a finding in host code of another compiler, and otherwise 0: the kind, the functions on its stacks, and
// whether they have debug information.
struct FunctionHashes {
  u64 asBuilt = 0;
  u64 ifBuiltOtherwise = 0;  // what a build gives that has gained or lost that information
};
FunctionHashes functionsOf(const Finding& finding, const Stacks& stacks);

}  // namespace npusan
