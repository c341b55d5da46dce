// Data movement and the cube.
#pragma once

#include "emulator/core.h"
#include "recorder/records/moves.h"

namespace npusan::model {

void execute(Core& core, const BurstCopy& copy);

}  // namespace npusan::model
