// Chips and their products by name.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recorder/chip/chips.h"

namespace npusan {

struct Soc {
  std::string name;
  Chip chip;
  u32 cubeCores;  // 0 if the chip's cores are unified
  u32 vectorCores;
  NPUSAN_FIELDS(name, chip, cubeCores, vectorCores)

  // How many blocks of such a launch run at one time.
  u32 residentBlocks(const LaunchShape& shape) const;
};

std::optional<Soc> findSoc(std::string_view name);
Soc defaultSoc(Chip chip);

// The value of --npu-arch, such as "dav-2201".
std::string_view architectureOf(Chip chip);
std::optional<Chip> findArchitecture(std::string_view name);

// Such as "910B".
std::string_view shortNameOf(Chip chip);

// What the vendor's compiler defines for this kind of core, each as NAME or NAME=VALUE.
std::vector<std::string> deviceMacrosOf(Chip chip, CoreKind kind);

}  // namespace npusan
