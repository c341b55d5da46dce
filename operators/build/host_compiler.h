// How an operator's host code is compiled against a toolkit.
#pragma once

#include "operators/build/workshop.h"

namespace npusan::op {

Words hostCompiler(const Workshop& workshop, std::string_view standard);
// Links a shared library against the toolkit's host libraries.
Words hostLinker(const Workshop& workshop);

// The objects that give a library of host code its Bridge. Throws if they do not compile.
Words bridgeObjects(Workshop& workshop);

}  // namespace npusan::op
