#pragma once

#include "recorder/chip/chips.h"

namespace npusan {

constexpr bool isLegalFlag(Chip chip, CoreKind kind, Pipe from, Pipe to) {
  return infoOf(chip).core(kind).legalFlags.has(from, to);
}

}  // namespace npusan
