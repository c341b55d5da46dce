// `npusan explain`.
#pragma once

#include "host_analyzer/findings/verdict.h"

namespace npusan {

// With no kind, lists them.
ExitStatus explainCommand(const std::string& kind);

}  // namespace npusan
