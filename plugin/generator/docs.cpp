#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "plugin/generator/emitters.h"
#include "plugin/table/table.h"
#include "recorder/base/names.h"
#include "recorder/chip/soc.h"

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
| Evidence | For the footprint in its usual modes, or for its effect if it touches no memory. *Corroborated*: the Ascend C documents and msSanitizer agree. *One source*: only one of them gives it, or they differ and npusan follows the documents. *Inferred*: worked out from related instructions. *Unknown*: not checked. *npusan's own*: a hook that the compiler pass adds, which no chip has. |

Nothing here was measured on a device. Most bit positions of packed operands come from msSanitizer alone.
The 950 computes in [registers](ascend950.md), and a row of that kind also stands for its variants, as `pset` does for `plt_b32`.
npusan accepts the 910B's vector arithmetic there too.

| Family | Intrinsics | Chips | Pipe | Executed | Evidence |
|---|---|---|---|---|---|
)";

std::string chipsOf(Units units) {
  std::vector<std::string> chips;
  for (const ChipInfo& info : kChips) {
    const Chip chip = info.chip;
    if (!units.has(chip)) continue;
    const bool cube = units.has(chip, CoreKind::Cube);
    const bool whole = info.unifiedCores || cube == units.has(chip, CoreKind::Vector);
    chips.push_back(fmt::format("{}{}", shortNameOf(chip), whole ? "" : cube ? " cube" : " vector"));
  }
  return fmt::format("{}", fmt::join(chips, ", "));
}

std::string_view wordsFor(Evidence evidence) {
  switch (evidence) {
    case Evidence::Corroborated: return "corroborated";
    case Evidence::OneSource: return "one source";
    case Evidence::Inferred: return "inferred";
    case Evidence::Unknown: return "unknown";
    case Evidence::Own: return "npusan's own";
  }
  return {};
}

}  // namespace

std::string emitDocs() {
  // Intrinsics that agree in their family and in every other column share a line.
  std::map<std::pair<std::string_view, std::string>, std::vector<std::string_view>> lines;
  const auto list = [&lines](const Row& row, Units units, Evidence evidence) {
    if (units.mask == 0) return;
    const std::string facts = fmt::format("{} | {} | {} | {}", chipsOf(units), nameOf(row.pipe),
                                          row.executed ? "yes" : "no", wordsFor(evidence));
    for (const Form& form : row.forms) {
      std::vector<std::string_view>& names = lines[{form.family, facts}];
      if (std::ranges::find(names, row.name) == names.end()) names.emplace_back(row.name);
    }
  };
  for (const Row& row : rows()) {
    list(row, {row.units.mask & ~row.doubt.units.mask}, row.evidence);
    list(row, {row.units.mask & row.doubt.units.mask}, row.doubt.evidence);
  }
  std::string text(kIntroduction);
  for (const auto& [key, names] : lines)
    text += fmt::format("| `{}` | `{}` | {} |\n", key.first, fmt::join(names, "`, `"), key.second);
  return text;
}

}  // namespace npusan::table
