// Which frame of a stack is the user's own line. This is for showing only: findings fold, and baselines
// match, by all the frames that the compiler did not mark as a library's.
#pragma once

#include "host_analyzer/findings/finding.h"

namespace npusan {

// Those marked frames, and the template libraries of pto-isa and catlass.
bool isLibraryCode(const Frame& frame);

// The innermost frame outside the libraries, or the call of it if it is a helper. A helper is in a header
// from outside the source's folder, or if `home` is given, in any other file than that.
const Frame& ownFrame(const Stacks& stacks, StackId stack, std::string_view home = {});

// For two accesses of one launch, `home` is the file in which their stacks part, as the cure goes there.
const Frame& ownFrame(const Stacks& stacks, const Finding& finding, size_t site = 0);

}  // namespace npusan
