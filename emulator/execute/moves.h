// Data movement and the cube.
#pragma once

#include "emulator/core.h"

namespace npusan::model {

void execute(Core& core, const BurstCopy& copy);

}  // namespace npusan::model
