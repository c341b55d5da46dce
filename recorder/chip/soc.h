// The products that each chip is sold as.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "recorder/chip/hardware.h"

namespace npusan {

struct Soc {
  std::string name;
  Chip chip;
  u32 cubeCores;  // 0 on the 310P, whose cores do both jobs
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

}  // namespace npusan
