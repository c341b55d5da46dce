// `npusan print`: the decoded records of a dump, with their footprints.
#pragma once

#include "host_analyzer/findings/verdict.h"

namespace npusan {

ExitStatus printCommand(const std::string& dump, bool jsonLines);

}  // namespace npusan
