// The outputs that a command line names, read from its words, so that they are known even if it does not
// parse.
#pragma once

#include "host_analyzer/cli/arguments.h"
#include "host_analyzer/output/earlier_reports.h"

namespace npusan {

std::vector<NamedOutput> namedOutputs(const Words& words);

Words withoutOutputs(const Words& words, const std::vector<NamedOutput>& unwanted);

// Throws UsageError if a name is missing, or if an option that takes one file is given two.
void requireOneNameEach(const std::vector<NamedOutput>& outputs);

}  // namespace npusan
