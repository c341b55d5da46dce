#include "recorder/chip/soc.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "recorder/base/names.h"

namespace npusan {
namespace {

constexpr bool isWellFormed(const ChipInfo& info) {
  const auto isNamesake = [&](const ChipInfo& other) {
    return other.npuArch == info.npuArch || std::string_view(other.architecture) == info.architecture;
  };
  return std::ranges::count_if(kChips, isNamesake) == 1 && info.unifiedCores == (info.vectorsPerCube == 0) &&
         LaunchShape{1, 1, info.vectorsPerCube}.valid() &&
         !std::string_view(info.products.begin()->name).ends_with('*');
}
static_assert(
    std::ranges::all_of(kChips, isWellFormed),
    "a chip needs an architecture of its own, 1 or 2 vector cores for each cube core (0 if they are "
    "unified), and a first product with a whole name");

Soc socOf(std::string_view name, const ChipInfo& info, u32 cores) {
  if (info.unifiedCores) return {std::string(name), info.chip, 0, cores};
  return {std::string(name), info.chip, cores, info.vectorsPerCube * cores};
}

bool sameLetters(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

bool matchesWildcard(std::string_view pattern, std::string_view name) {
  const size_t stem = pattern.size() - 1;
  return pattern.ends_with('*') && name.size() > stem &&
         sameLetters(pattern.substr(0, stem), name.substr(0, stem));
}

}  // namespace

u32 Soc::residentBlocks(const LaunchShape& shape) const {
  const bool mixed = shape.cubesPerBlock > 0 || shape.vectorsPerBlock > 1;
  return std::min(shape.blocks, mixed && cubeCores > 0 ? cubeCores : vectorCores);
}

std::optional<Soc> findSoc(std::string_view name) {
  for (const ChipInfo& info : kChips) {
    for (const Product& product : info.products) {
      if (matchesWildcard(product.name, name)) return socOf(name, info, product.cores);
      if (sameLetters(product.name, name)) return socOf(product.name, info, product.cores);
    }
  }
  return std::nullopt;
}

Soc defaultSoc(Chip chip) {
  const Product& first = *infoOf(chip).products.begin();
  return socOf(first.name, infoOf(chip), first.cores);
}

std::string_view architectureOf(Chip chip) { return infoOf(chip).architecture; }

std::optional<Chip> findArchitecture(std::string_view name) {
  for (const ChipInfo& info : kChips) {
    if (name == info.architecture || (!name.empty() && name == info.architectureAlias)) return info.chip;
  }
  return std::nullopt;
}

std::string_view shortNameOf(Chip chip) {
  constexpr std::string_view kBrand = "Ascend";
  const std::string_view name = nameOf(chip);
  return name.substr(name.starts_with(kBrand) ? kBrand.size() : 0);
}

std::vector<std::string> deviceMacrosOf(Chip chip, CoreKind kind) {
  const ChipInfo& info = infoOf(chip);
  std::vector<std::string> macros = {"__NPU_ARCH__=" + std::to_string(info.npuArch)};
  std::istringstream words(std::string(info.macros) + " " + info.core(kind).macros);
  for (std::string macro; words >> macro;) macros.push_back(macro);
  return macros;
}

}  // namespace npusan
