// A family of instructions that touches memory has a describe(), and a trace() if values pass through it.
#pragma once

#include "host_analyzer/footprint/moves.h"
#include "host_analyzer/footprint/scalar.h"
#include "host_analyzer/footprint/vector.h"
#include "recorder/dump/any_record.h"

namespace npusan {

template <class Family>
concept TouchesMemory = requires(const Family& record, Footprint& footprint) { describe(record, footprint); };

void describeAny(const Record& record, Footprint& footprint);
void traceAny(const Record& record, Flow& flow);

}  // namespace npusan
