// The vector unit.
#pragma once

#include "emulator/core.h"
#include "recorder/records/vector.h"

namespace npusan::model {

void execute(Core& core, const Elementwise& instruction);

}  // namespace npusan::model
