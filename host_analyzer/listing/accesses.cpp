#include "host_analyzer/listing/accesses.h"

#include <fmt/format.h>

#include "host_analyzer/footprint/families.h"
#include "recorder/base/names.h"

namespace npusan {
namespace {

// A region with more runs than this is listed as its span. No buffer of a core has room for so many.
constexpr i64 kMaxRunsListed = i64{1} << 19U;

bool counts(const Operand& operand, Mode side) {
  return operand.role != Role::Values && (operand.mode == side || operand.mode == Mode::Atomic);
}

std::vector<Range> merged(std::vector<Range> runs) {
  std::ranges::sort(runs, {}, &Range::begin);
  std::vector<Range> result;
  for (const Range run : runs) {
    if (result.empty() || run.begin > result.back().end) result.push_back(run);
    result.back().end = std::max(result.back().end, run.end);
  }
  return result;
}

}  // namespace

ListedAccesses::ListedAccesses(const WalkedInstruction& instruction) {
  const WalkedLaunch& launch = instruction.launch;
  footprint_.reset(launch.chip, instruction.data);
  describeAny(instruction.record, footprint_);
  for (const Operand& operand : footprint_.operands) {
    if (operand.owner == Owner::Self) continue;
    const u32 owner = launch.shape.resolve(instruction.actor.core, operand.owner);
    owners_[operand.owner] = owner == LaunchShape::kNoCore ? "none" : launch.nameOfCore(owner);
  }
}

std::map<std::string_view, std::vector<Range>> ListedAccesses::ranges(Mode side) const {
  std::map<std::string_view, std::vector<Range>> spaces;
  for (const Access& access : footprint_.accesses) {
    const Operand& operand = footprint_.operands[access.operand];
    if (!counts(operand, side)) continue;
    std::vector<Range>& runs = spaces[nameOf(operand.start.space)];
    if (access.region.runCount() > kMaxRunsListed) {
      runs.push_back(access.region.span());
    } else {
      access.region.forEachRun([&runs](Range run) { runs.push_back(run); });
    }
  }
  for (auto& [space, runs] : spaces) runs = merged(std::move(runs));
  return spaces;
}

std::string ListedAccesses::text(Mode side) const {
  std::string text;
  for (const Access& access : footprint_.accesses) {
    const Operand& operand = footprint_.operands[access.operand];
    if (!counts(operand, side)) continue;
    const auto owner = owners_.find(operand.owner);
    text += fmt::format("{}{}{} {:#x}+{}", text.empty() ? "" : ", ",
                        owner == owners_.end() ? "" : owner->second + ":", nameOf(operand.start.space),
                        access.region.span().begin, access.region.runLength());
    for (const Dim& dim : access.region.dims()) text += fmt::format(" x{} every {}", dim.count, dim.pitch);
  }
  return text;
}

}  // namespace npusan
