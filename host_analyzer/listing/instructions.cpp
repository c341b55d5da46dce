#include "host_analyzer/listing/instructions.h"

#include <fmt/format.h>

#include "host_analyzer/footprint/families.h"
#include "recorder/base/names.h"

namespace npusan {
namespace {

// A region with more runs than this is listed as its span.
constexpr i64 kMaxRunsListed = i64{1} << 22U;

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

void InstructionReader::requireCore(u32 core) const {
  if (!shape_.valid() || core >= shape_.cores()) throw MalformedData("records come from no core of a launch");
}

std::string InstructionReader::nameOfCore(u32 core) const {
  requireCore(core);
  return coreName(chip_, shape_, core);
}

bool InstructionReader::read(const CoreRecords& chunk, Program& program,
                             const std::function<void(const ListedInstruction&)>& consume) {
  requireCore(chunk.core);
  auto& [epoch, data] = cores_[chunk.core];
  RecordHead head{};
  Record record;
  bool allKnown = true;
  for (std::string_view rest = chunk.records; !rest.empty();) {
    if (!decodeRecord(rest, head, record)) {
      allKnown = false;
      continue;
    }
    ++epoch;
    if (const auto* values = std::get_if<OperandData>(&record)) {
      data.insert(data.end(), values->values,
                  values->values + std::min<u32>(values->count, OperandData::kCapacity));
      continue;
    }
    const InstructionInfo& info = program.instruction(head.opcode);
    const Pipe pipe = std::visit([&info](const auto& fields) { return pipeOf(fields, info.pipe); }, record);
    consume({chunk.core, epoch, record, info.name, pipe, program.siteAt(head.pc).stack, data});
    data.clear();
  }
  return allKnown;
}

ListedAccesses::ListedAccesses(const InstructionReader& launch, const ListedInstruction& instruction) {
  footprint_.reset(launch.chip(), instruction.data);
  describeAny(instruction.record, footprint_);
  for (const Operand& operand : footprint_.operands) {
    if (operand.owner == Owner::Self) continue;
    const u32 owner = launch.shape().resolve(instruction.core, operand.owner);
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
