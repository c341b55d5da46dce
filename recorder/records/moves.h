// Records of data movement and of the cube. Tags 32 to 95.
//
// A gap runs from the end of one piece to the start of the next, and a pitch from start to start.
// A pattern is a value repeated to fill 32 bits.
#pragma once

#include "recorder/records/copies.h"
#include "recorder/records/cube.h"
#include "recorder/records/loads.h"

namespace npusan {

using MoveRecords = decltype(CopyRecords{} + LoadRecords{} + CubeRecords{});

}  // namespace npusan
