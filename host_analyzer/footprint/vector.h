// Footprints of the vector unit.
#pragma once

#include "host_analyzer/footprint/footprint.h"
#include "recorder/records/vector.h"

namespace npusan {

void describe(const Elementwise& instruction, Footprint& footprint);
void trace(const Elementwise& instruction, Flow& flow);

}  // namespace npusan
