// `npusan print`: decoded records with their footprints.
#include <fmt/ranges.h>

#include "host_analyzer/cli/commands.h"
#include "host_analyzer/cli/files.h"
#include "host_analyzer/footprint/families.h"
#include "host_analyzer/replay/program.h"
#include "host_analyzer/report/json.h"
#include "host_analyzer/report/words.h"

namespace npusan {
namespace {

// A region with more runs than this is printed as its span.
constexpr i64 kMaxRunsPrinted = i64{1} << 22U;

template <class Field>
Json fieldJson(const Field& field) {
  if constexpr (NamedEnum<Field>) {
    return nameOf(field);
  } else if constexpr (requires { Field::kFieldNames; }) {
    Json members = Json::object();
    forEachField(field, [&members](std::string_view name, const auto& member) {
      members[std::string(name)] = fieldJson(member);
    });
    return members;
  } else if constexpr (std::is_array_v<Field> || List<Field>) {
    Json items = Json::array();
    for (const auto& item : field) items.push_back(fieldJson(item));
    return items;
  } else {
    return field;
  }
}

std::string spaceLabel(const Operand& operand) { return std::string(nameOf(operand.start.space)); }

bool counts(const Operand& operand, Mode side) {
  return operand.role != Role::Values && (operand.mode == side || operand.mode == Mode::Atomic);
}

// Sorted, merged [address, length] pairs for each space.
Json rangesJson(const Footprint& footprint, Mode side) {
  std::map<std::string, std::vector<Range>> spaces;
  for (const auto& [region, index] : footprint.accesses) {
    if (!counts(footprint.operands[index], side)) continue;
    std::vector<Range>& runs = spaces[spaceLabel(footprint.operands[index])];
    if (region.runCount() > kMaxRunsPrinted) {
      runs.push_back(region.span());
    } else {
      region.forEachRun([&runs](Range run) { runs.push_back(run); });
    }
  }
  Json json = Json::object();
  for (auto& [space, runs] : spaces) {
    std::ranges::sort(runs, {}, &Range::begin);
    for (size_t i = 0; i < runs.size();) {
      Range merged = runs[i];
      for (; i < runs.size() && runs[i].begin <= merged.end; ++i)
        merged.end = std::max(merged.end, runs[i].end);
      json[space].push_back({merged.begin, merged.size()});
    }
  }
  return json;
}

// By Owner: the names of the other cores whose buffers an instruction reaches.
using OwnerNames = std::map<Owner, std::string>;

OwnerNames ownerNames(const Footprint& footprint, Chip chip, const LaunchShape& shape, u32 core) {
  OwnerNames names;
  for (const Operand& operand : footprint.operands) {
    if (operand.owner == Owner::Self) continue;
    const u32 owner = shape.resolve(core, operand.owner);
    names[operand.owner] = owner == LaunchShape::kNoCore ? "none" : coreName(chip, shape, owner);
  }
  return names;
}

// Such as "GM 0x1000+96 x5 every 160", or "aiv1:UB 0x0+32" in another core.
std::string regionsText(const Footprint& footprint, const OwnerNames& owners, Mode side) {
  std::vector<std::string> regions;
  for (const auto& [region, index] : footprint.accesses) {
    if (!counts(footprint.operands[index], side)) continue;
    const auto owner = owners.find(footprint.operands[index].owner);
    regions.push_back(fmt::format("{}{} {:#x}+{}", owner == owners.end() ? "" : owner->second + ":",
                                  spaceLabel(footprint.operands[index]), region.span().begin,
                                  region.runLength()));
    for (const Dim& dim : region.dims()) regions.back() += fmt::format(" x{} every {}", dim.count, dim.pitch);
  }
  return regions.empty() ? "" : fmt::format("; {} {}", verbOf(side), fmt::join(regions, ", "));
}

std::string fieldsText(const Json& fields) {
  std::vector<std::string> words;
  for (const auto& [name, value] : fields.items()) {
    const std::string text = value.is_object()   ? "(" + fieldsText(value) + ")"
                             : value.is_string() ? value.get<std::string>()
                                                 : value.dump();
    words.push_back(fmt::format("{}={}", name, text));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

class Printer {
 public:
  explicit Printer(bool jsonLines) : jsonLines_(jsonLines) {}

  void consume(const Chunk& chunk) {
    std::optional<Message> message = decodeMessage(chunk);
    skipped_ |= !message;
    if (!message) return;
    if (auto* begin = std::get_if<ProcessBegin>(&*message)) {
      processes_.insert_or_assign(chunk.process, Process{Program(std::move(*begin), stacks_)});
    } else if (const auto process = processes_.find(chunk.process); process != processes_.end()) {
      std::visit([&](const auto& payload) { print(process->second, payload); }, *message);
    }
  }

  bool skipped() const { return skipped_; }

 private:
  struct Process {
    Program program;
    i64 launch = -1;
    Chip chip = Chip::Ascend910B;
    LaunchShape shape{};
    std::map<u32, std::vector<u32>> operandData;  // by core
  };

  static void print(Process& process, const ModuleSites& module) { process.program.add(module); }

  template <class Payload>
  void print(Process& process, const Payload& payload) {
    if constexpr (std::is_same_v<Payload, LaunchBegin>) {
      process = {std::move(process.program), launches_++, payload.soc.chip, payload.shape};
    }
    if constexpr (requires { payload.stack; }) {
      Json fields = fieldJson(payload);
      fields.erase("stack");
      emit({{"core", "host"}, {"family", Payload::kName}, {"fields", fields}},
           process.program.stackOf(payload.stack), nullptr);
    }
  }

  void print(Process& process, const CoreRecords& chunk) {
    if (!process.shape.valid() || chunk.core >= process.shape.cores())
      throw MalformedData("records come from no core of a launch");
    const std::string core = coreName(process.chip, process.shape, chunk.core);
    if (chunk.lost > 0) {
      emit({{"launch", process.launch},
            {"core", core},
            {"family", "lost"},
            {"fields", {{"records", chunk.lost}}}},
           kNoStack, nullptr);
    }
    std::vector<u32>& data = process.operandData[chunk.core];
    RecordHead head{};
    Record record;
    for (std::string_view rest = chunk.records; !rest.empty();) {
      const bool known = decodeRecord(rest, head, record);
      skipped_ |= !known;
      if (!known) continue;
      if (const auto* values = std::get_if<OperandData>(&record)) {
        data.insert(data.end(), values->values,
                    values->values + std::min<u32>(values->count, OperandData::kCapacity));
        continue;
      }
      const InstructionInfo& instruction = process.program.instruction(head.opcode);
      footprint_.reset(process.chip, data);
      describeAny(record, footprint_);
      owners_ = ownerNames(footprint_, process.chip, process.shape, chunk.core);
      std::visit(
          [&]<class Family>(const Family& fields) {
            emit({{"launch", process.launch},
                  {"core", core},
                  {"pipe", nameOf(pipeOf(fields, instruction.pipe))},
                  {"family", Family::kName},
                  {"instruction", instruction.name},
                  {"fields", fieldJson(fields)}},
                 process.program.siteAt(head.pc).stack, &footprint_);
          },
          record);
      data.clear();
    }
  }

  void emit(Json line, StackId stack, const Footprint* footprint) const {
    if (jsonLines_) {
      if (footprint != nullptr) {
        line["reads"] = rangesJson(*footprint, Mode::Read);
        line["writes"] = rangesJson(*footprint, Mode::Write);
        for (const auto& [owner, name] : owners_) line["writesTo"].push_back(name);
      }
      line["stack"] = stackJson(stacks_, stack);
      fmt::print("{}", serialise(line, -1));
      return;
    }
    std::string text =
        fmt::format("{:>3} {:<6} {:<4} {} {}", line.contains("launch") ? line["launch"].dump() : "",
                    line.value("core", ""), line.value("pipe", ""),
                    line.value("instruction", line.value("family", "")), fieldsText(line["fields"]));
    if (footprint != nullptr)
      text += regionsText(*footprint, owners_, Mode::Read) + regionsText(*footprint, owners_, Mode::Write);
    if (stack != kNoStack) text += "; at " + lineOf(stacks_.top(stacks_.userPart(stack)));
    fmt::print("{}\n", printable(text));
  }

  bool jsonLines_;
  bool skipped_ = false;  // a chunk or record of an unknown kind
  Stacks stacks_;
  std::map<u32, Process> processes_;
  i64 launches_ = 0;
  Footprint footprint_;
  OwnerNames owners_;
};

}  // namespace

ExitStatus printCommand(const std::string& dump, bool jsonLines) {
  Printer printer(jsonLines);
  std::optional<std::string> damage =
      readDump(dump, [&printer](const Chunk& chunk) { printer.consume(chunk); });
  if (!damage && printer.skipped()) damage = "this version of npusan does not know some kinds of record";
  if (damage) fmt::print(stderr, "npusan: incomplete: {}\n", printable(*damage));
  return damage ? ExitStatus::Incomplete : ExitStatus::Clean;
}

}  // namespace npusan
