#include "recorder/chip/soc.h"

#include <algorithm>
#include <cctype>

namespace npusan {
namespace {

struct Product {
  std::string_view name;
  Chip chip;
  u32 cores;  // cube cores, each with two vector cores, except on the 310P
};

constexpr Product kProducts[] = {
    {"Ascend310P1", Chip::Ascend310P, 8},      {"Ascend310P3", Chip::Ascend310P, 8},
    {"Ascend310P5", Chip::Ascend310P, 8},      {"Ascend310P7", Chip::Ascend310P, 8},
    {"Ascend910B1", Chip::Ascend910B, 24},     {"Ascend910B2", Chip::Ascend910B, 24},
    {"Ascend910B2C", Chip::Ascend910B, 24},    {"Ascend910B3", Chip::Ascend910B, 20},
    {"Ascend910B4", Chip::Ascend910B, 20},     {"Ascend910B4-1", Chip::Ascend910B, 20},
    {"Ascend910_9391", Chip::Ascend910B, 24},  {"Ascend910_9392", Chip::Ascend910B, 24},
    {"Ascend910_9381", Chip::Ascend910B, 24},  {"Ascend910_9382", Chip::Ascend910B, 24},
    {"Ascend910_9372", Chip::Ascend910B, 20},  {"Ascend910_9362", Chip::Ascend910B, 20},
    {"Ascend950PR_9599", Chip::Ascend950, 36},
};

Soc socOf(const Product& product) {
  if (product.chip == Chip::Ascend310P) return {std::string(product.name), product.chip, 0, product.cores};
  return {std::string(product.name), product.chip, product.cores, 2 * product.cores};
}

bool sameLetters(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

// Ascend950DT_95<d><x> and Ascend950PR_95<d><x>, where <d> gives the core count.
std::optional<Soc> find950(std::string_view name) {
  constexpr size_t kPrefix = sizeof("Ascend950PR_95") - 1;
  const std::string_view prefix = name.substr(0, kPrefix);
  if (name.size() < kPrefix + 2) return std::nullopt;
  if (!sameLetters(prefix, "Ascend950PR_95") && !sameLetters(prefix, "Ascend950DT_95")) return std::nullopt;
  switch (name[kPrefix]) {
    case '0': return socOf({name, Chip::Ascend950, 8});
    case '7': return socOf({name, Chip::Ascend950, 28});
    case '8': return socOf({name, Chip::Ascend950, 32});
    case '9':
    case 'A':
    case 'a': return socOf({name, Chip::Ascend950, 36});
    default: return std::nullopt;
  }
}

}  // namespace

u32 Soc::residentBlocks(const LaunchShape& shape) const {
  const bool mixed = shape.cubesPerBlock > 0 || shape.vectorsPerBlock > 1;
  return std::min(shape.blocks, mixed && cubeCores > 0 ? cubeCores : vectorCores);
}

std::optional<Soc> findSoc(std::string_view name) {
  for (const Product& product : kProducts) {
    if (sameLetters(product.name, name)) return socOf(product);
  }
  return find950(name);
}

Soc defaultSoc(Chip chip) { return socOf(*std::ranges::find(kProducts, chip, &Product::chip)); }

std::string_view architectureOf(Chip chip) {
  switch (chip) {
    case Chip::Ascend310P: return "dav-2002";
    case Chip::Ascend910B: return "dav-2201";
    case Chip::Ascend950: return "dav-3510";
  }
  return {};
}

std::optional<Chip> findArchitecture(std::string_view name) {
  if (name == "dav-3101") return Chip::Ascend950;
  for (const Chip chip : {Chip::Ascend310P, Chip::Ascend910B, Chip::Ascend950}) {
    if (name == architectureOf(chip)) return chip;
  }
  return std::nullopt;
}

}  // namespace npusan
