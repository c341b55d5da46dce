// A second pass over the records, for the instructions around the two accesses of each race.
#pragma once

#include <string>
#include <vector>

#include "host_analyzer/findings/verdict.h"

namespace npusan {

// Fills in Finding::steps. `dumps` are those that the verdict is about, in the same order.
void addSurroundings(const std::vector<std::string>& dumps, Verdict& verdict);

}  // namespace npusan
