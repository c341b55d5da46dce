// The vector unit.
#pragma once

#include "emulator/core.h"

namespace npusan::model {

void execute(Core& core, const Elementwise& instruction);

}  // namespace npusan::model
