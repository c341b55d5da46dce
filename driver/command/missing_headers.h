// Says where a header comes from when Clang cannot find it.
#pragma once

#include <clang/Basic/Diagnostic.h>

namespace npusan::driver {

// Adds a note to each such error. `command` starts the note.
void explainMissingHeaders(clang::DiagnosticsEngine& diagnostics, llvm::StringRef command, bool hasAscendC,
                           llvm::raw_ostream& out);

}  // namespace npusan::driver
