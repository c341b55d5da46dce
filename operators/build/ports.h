// Where an operator's definition declares its tensors, which reports show as the places of their allocations.
#pragma once

#include "host_analyzer/findings/operators.h"
#include "operators/build/host_library.h"

namespace npusan::op {

// The line of OP_ADD, or failing that the first that names the type.
SourcePlace placeOfOperator(const Definition& definition, const HostLibrary& host);

// See AtPort in launches.h.
fs::path buildPortLibrary(const Definition& definition, const HostLibrary& host, Workshop& workshop);

// With the text of that line.
SourcePlace placeAt(const fs::path& file, u32 line, std::string function);

}  // namespace npusan::op
