// What the vendor's platform library tells the host about a chip, besides the cores and buffers of its row.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "recorder/chip/chips.h"

namespace npusan {

// The memories outside the cores differ between products. Rates are in bytes per cycle.
struct OuterMemory {
  std::string_view products;  // how their names begin
  u32 l2MiB;
  u64 globalBytes;
  u32 globalRate;
};

struct PlatformFigures {
  Chip chip;
  u32 socVersion;  // platform_ascendc::SocVersion
  // Ascend C keeps these for itself.
  u32 reservedUbBytes;
  u32 reservedL1Bytes;
  u32 libraryWorkspaceMiB;
  u32 groupWorkspaceMiB;    // 0 if the chip has no cube groups or group barriers
  u32 vectorRegisterBytes;  // 0 if it has no vector registers
  u32 spareVectorCores;     // beside unified cores
  u32 l2Rate;
  u32 maxStreams;  // on one device, with those that contexts make for themselves
  // How the names begin of the products that copy between devices with no peer access; empty if none do.
  std::string_view copyWithoutPeerAccess;
  std::span<const OuterMemory> memories;  // the first that fits; the last fits any
  // How the products' names begin. In lower case, an operator's definition names its chips so.
  std::span<const std::string_view> productFamilies;
  std::string_view archFolder;  // where an operator project keeps what is for this chip alone
};

namespace chips {

constexpr u64 kGiB = u64{1} << 30;
constexpr OuterMemory kAscend310PMemories[] = {{"", 16, 24'000'000'000, 17}};
constexpr OuterMemory kAscend910BMemories[] = {{"Ascend910B4-1", 168, 32 * kGiB, 32},
                                               {"Ascend910B4", 96, 32 * kGiB, 32},
                                               {"Ascend910_9362", 168, 64 * kGiB, 32},
                                               {"Ascend910_9363", 168, 32 * kGiB, 32},
                                               {"", 192, 64 * kGiB, 32}};
// Each family of the 950 has the figures of its largest member.
constexpr OuterMemory kAscend950Memories[] = {{"Ascend950PR_950", 16, 24 * kGiB, 4},
                                              {"Ascend950DT_950", 32, 24 * kGiB, 19},
                                              {"Ascend950DT", 128, 144 * kGiB, 80},
                                              {"", 128, 128 * kGiB, 31}};

constexpr std::string_view kAscend310PFamilies[] = {"Ascend310P"};
constexpr std::string_view kAscend910BFamilies[] = {"Ascend910B", "Ascend910_93"};
constexpr std::string_view kAscend950Families[] = {"Ascend950"};

constexpr PlatformFigures kPlatformFigures[] = {
    {.chip = Chip::Ascend310P,
     .socVersion = 2,
     .libraryWorkspaceMiB = 2,
     .spareVectorCores = 7,
     .l2Rate = 114,
     .maxStreams = 1024,
     .memories = kAscend310PMemories,
     .productFamilies = kAscend310PFamilies,
     .archFolder = "arch20"},
    {.chip = Chip::Ascend910B,
     .socVersion = 1,
     .reservedUbBytes = 256,
     .reservedL1Bytes = 256,
     .libraryWorkspaceMiB = 16,
     .groupWorkspaceMiB = 1,
     .l2Rate = 110,
     .maxStreams = 1984,
     .copyWithoutPeerAccess = "Ascend910_93",
     .memories = kAscend910BMemories,
     .productFamilies = kAscend910BFamilies,
     .archFolder = "arch22"},
    {.chip = Chip::Ascend950,
     .socVersion = 4,
     .reservedUbBytes = 8192,
     .libraryWorkspaceMiB = 16,
     .vectorRegisterBytes = 256,
     .l2Rate = 100,
     .maxStreams = 1984,
     .memories = kAscend950Memories,
     .productFamilies = kAscend950Families,
     .archFolder = "arch35"},
};
static_assert(std::size(kPlatformFigures) == kEnumSize<Chip>, "each chip needs a row, in the order of Chip");

}  // namespace chips

constexpr const PlatformFigures& platformFiguresOf(Chip chip) {
  return chips::kPlatformFigures[indexOf(chip)];
}

constexpr const OuterMemory& outerMemoryOf(Chip chip, std::string_view product) {
  return *std::ranges::find_if(platformFiguresOf(chip).memories, [product](const OuterMemory& memory) {
    return product.starts_with(memory.products);
  });
}

}  // namespace npusan
