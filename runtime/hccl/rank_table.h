// A rank table is a JSON file that lists a job's devices, each with a rank_id.
#pragma once

#include <string>

#include "recorder/base/reflection.h"

namespace npusan::model {

// Throws std::runtime_error, naming the file and the cause, unless the ids run from 0 without a gap.
u32 countRanks(const std::string& path);

}  // namespace npusan::model
