#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "plugin/generator/emitters.h"
#include "plugin/table/table.h"
#include "recorder/base/names.h"

namespace npusan::table {
namespace {

constexpr std::string_view kIntroduction = R"(# Instructions

Every intrinsic that npusan knows. This page is generated from the instruction table in `plugin/table/`:
run `cmake --build build --target docs` after changing it.

| Column | Meaning |
|---|---|
| Family | The record that the intrinsic becomes, as `npusan print` names it. |
| Chips | Where it exists. Anywhere else it is an `invalid-operand` finding. A 310P core is both a cube and a vector core. |
| Pipe | The pipe that runs it. Flags and barriers run on the pipe that their operands name. |
| Executed | Whether the CPU model computes its results. If not, a run that reaches it is incomplete. |
| Footprint | *Corroborated*: the Ascend C documents and msSanitizer agree. *One source*: only one of them gives it, or they differ and npusan follows the documents. *Inferred*: worked out from related instructions. *Unknown*: not checked. |

No footprint was measured on a device.

| Family | Intrinsics | Chips | Pipe | Executed | Footprint |
|---|---|---|---|---|---|
)";

std::string chipsOf(Units units) {
  std::vector<std::string> chips;
  for (const Chip chip : {Chip::Ascend310P, Chip::Ascend910B, Chip::Ascend950}) {
    if (!units.has(chip)) continue;
    const bool cube = units.has(chip, CoreKind::Cube);
    const bool whole = chip == Chip::Ascend310P || cube == units.has(chip, CoreKind::Vector);
    chips.push_back(fmt::format("{}{}", nameOf(chip).substr(sizeof("Ascend") - 1),
                                whole  ? ""
                                : cube ? " cube"
                                       : " vector"));
  }
  return fmt::format("{}", fmt::join(chips, ", "));
}

std::string_view certaintyOf(const Row& row) {
  if (row.unmodelled()) return "unknown";
  switch (row.evidence) {
    case Evidence::Corroborated: return "corroborated";
    case Evidence::OneSource: return "one source";
    case Evidence::Inferred: return "inferred";
  }
  return {};
}

}  // namespace

std::string emitDocs() {
  // Intrinsics that agree in their family and in every other column share a line.
  std::map<std::pair<std::string_view, std::string>, std::vector<std::string_view>> lines;
  for (const Row& row : rows()) {
    const std::string facts = fmt::format("{} | {} | {} | {}", chipsOf(row.units), nameOf(row.pipe),
                                          row.executed ? "yes" : "no", certaintyOf(row));
    for (const Form& form : row.forms) {
      std::vector<std::string_view>& names = lines[{form.family, facts}];
      if (std::ranges::find(names, row.name) == names.end()) names.emplace_back(row.name);
    }
  }
  std::string text(kIntroduction);
  for (const auto& [key, names] : lines)
    text += fmt::format("| `{}` | `{}` | {} |\n", key.first, fmt::join(names, "`, `"), key.second);
  return text;
}

}  // namespace npusan::table
