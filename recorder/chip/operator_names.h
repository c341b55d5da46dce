// What an operator's host code calls a product and its cores.
#pragma once

#include <cctype>

#include "recorder/chip/platform_figures.h"
#include "recorder/chip/soc.h"

namespace npusan {

// Such as ascend910b.
inline std::string computeUnitOf(const Soc& soc) {
  std::string unit(
      *std::ranges::find_if(platformFiguresOf(soc.chip).productFamilies,
                            [&soc](std::string_view family) { return soc.name.starts_with(family); }));
  for (char& letter : unit) letter = static_cast<char>(std::tolower(letter));
  return unit;
}

// The cores that the platform's GetCoreNum counts.
inline const char* countedCoresOf(Chip chip) { return infoOf(chip).unifiedCores ? "AiCore" : "VectorCore"; }

}  // namespace npusan
