// Which cores have an instruction. A row names generations of a unit's instructions, and each chip's
// ChipInfo says which generations it has. So a chip that brings no new instruction changes no row.
#pragma once

#include "recorder/chip/chips.h"

namespace npusan::table {

constexpr Units coresOf(const ChipInfo& info) {
  const Units vector = Units::of(info.chip, CoreKind::Vector);
  return info.has(CoreKind::Cube) ? vector | Units::of(info.chip, CoreKind::Cube) : vector;
}

// Those cores and the other cores of their chips. Any core may set a unit's special registers.
constexpr Units chipsWith(Units units) {
  Units all{};
  for (const ChipInfo& info : kChips) {
    if (units.has(info.chip)) all = all | coresOf(info);
  }
  return all;
}

constexpr Units coresWith(Generation InstructionSet::* unit, Generation generation) {
  Units units{};
  for (const ChipInfo& info : kChips) {
    if (info.instructions.*unit != generation) continue;
    const bool onCubeCore = unit == &InstructionSet::cube && info.has(CoreKind::Cube);
    units = units | Units::of(info.chip, onCubeCore ? CoreKind::Cube : CoreKind::Vector);
  }
  return unit == &InstructionSet::scalar ? chipsWith(units) : units;
}

constexpr Units kEveryCore = chipsWith({~u64{0}});

constexpr Units kScalar220 = coresWith(&InstructionSet::scalar, Generation::V220);
constexpr Units kScalar310 = coresWith(&InstructionSet::scalar, Generation::V310);

constexpr Units kVector200 = coresWith(&InstructionSet::vector, Generation::V200);
constexpr Units kVector220 = coresWith(&InstructionSet::vector, Generation::V220);
constexpr Units kVector310 = coresWith(&InstructionSet::vector, Generation::V310);

constexpr Units kMoves200 = coresWith(&InstructionSet::vectorMoves, Generation::V200);
constexpr Units kMoves220 = coresWith(&InstructionSet::vectorMoves, Generation::V220);
constexpr Units kMoves310 = coresWith(&InstructionSet::vectorMoves, Generation::V310);

constexpr Units kCube200 = coresWith(&InstructionSet::cube, Generation::V200);
constexpr Units kCube220 = coresWith(&InstructionSet::cube, Generation::V220);
constexpr Units kCube310 = coresWith(&InstructionSet::cube, Generation::V310);

}  // namespace npusan::table
