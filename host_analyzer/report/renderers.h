#pragma once

#include <string>

#include "host_analyzer/report/verdict.h"

namespace npusan {

// Reads like a compiler's diagnostics.
std::string renderText(const Verdict& verdict);

std::string renderJson(const Verdict& verdict);

}  // namespace npusan
