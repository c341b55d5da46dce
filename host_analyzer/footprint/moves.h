// Footprints of data movement and of the cube.
#pragma once

#include "host_analyzer/footprint/footprint.h"
#include "recorder/records/moves.h"

namespace npusan {

void describe(const BurstCopy& copy, Footprint& footprint);
void trace(const BurstCopy& copy, Flow& flow);

}  // namespace npusan
