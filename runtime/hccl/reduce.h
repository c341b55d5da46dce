// The arithmetic of collectives.
#pragma once

#include <span>

#include "recorder/dump/task_messages.h"

namespace npusan::model {

// Combines `next` into `total`, as far as both go. Each step rounds to the type, and integers wrap.
void reduceInto(std::span<std::byte> total, std::span<const std::byte> next, DataType type, Reduction op);

}  // namespace npusan::model
