// The vendor's compiler finds a function by the unit that calls it. So its SIMT headers declare names of the
// C library and of the scalar unit's API again, and put others into a namespace that nothing uses.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace npusan::driver {

// Makes their functions win on the cores and lose on the host, and keeps every line number. Nothing unless
// this is one of those headers.
std::optional<std::string> rewriteThreadLibrary(llvm::StringRef source);

}  // namespace npusan::driver
