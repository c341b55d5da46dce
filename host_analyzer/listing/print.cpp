// `npusan print`: the host's chunks, and decoded records with their footprints.
#include "host_analyzer/listing/print.h"
#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/listing/fields.h"
#include "host_analyzer/listing/instructions.h"
#include "host_analyzer/trace/dump_reader.h"

namespace npusan {
namespace {

// [address, length] pairs for each space.
Json rangesJson(const ListedAccesses& accesses, Mode side) {
  Json json = Json::object();
  for (const auto& [space, runs] : accesses.ranges(side)) {
    for (const Range run : runs) json[std::string(space)].push_back({run.begin, run.size()});
  }
  return json;
}

class Printer {
 public:
  explicit Printer(bool jsonLines) : jsonLines_(jsonLines) {}

  void consume(const Chunk& chunk) {
    std::optional<Message> message = decodeMessage(chunk);
    skipped_ |= !message;
    if (!message) return;
    if (auto* begin = std::get_if<ProcessBegin>(&*message)) {
      processes_.insert_or_assign(chunk.process, Process{{std::move(*begin), stacks_}, processesBegun_++});
    } else if (const auto process = processes_.find(chunk.process); process != processes_.end()) {
      print(process->second, *message);
    }
  }

  bool skipped() const { return skipped_; }

 private:
  struct Process {
    ChunkLister chunks;
    u32 number;
    i64 launch = -1;
    InstructionReader instructions{LaunchBegin{}};
  };

  void print(Process& process, const Message& message) {
    if (const auto* launch = std::get_if<LaunchBegin>(&message)) {
      process.launch = launches_++;
      process.instructions = InstructionReader(*launch);
    }
    if (const auto* records = std::get_if<CoreRecords>(&message)) {
      printRecords(process, *records);
    } else if (std::optional<Listing> chunk = process.chunks.list(message)) {
      emit({{"core", "host"},
            {"process", process.number},
            {"family", chunk->family},
            {"fields", std::move(chunk->fields)}},
           chunk->stack, nullptr);
    }
  }

  void printRecords(Process& process, const CoreRecords& chunk) {
    const std::string core = process.instructions.nameOfCore(chunk.core);
    if (chunk.lost > 0) {
      emit({{"launch", process.launch},
            {"core", core},
            {"family", "lost"},
            {"fields", {{"records", chunk.lost}}}},
           kNoStack, nullptr);
    }
    skipped_ |= !process.instructions.read(chunk, process.chunks.program(),
                                           [&](const ListedInstruction& instruction) {
                                             const ListedAccesses accesses(process.instructions, instruction);
                                             Listing record = listRecord(instruction.record);
                                             emit({{"launch", process.launch},
                                                   {"core", core},
                                                   {"pipe", nameOf(instruction.pipe)},
                                                   {"family", record.family},
                                                   {"instruction", instruction.name},
                                                   {"fields", std::move(record.fields)}},
                                                  instruction.stack, &accesses);
                                           });
  }

  void emit(Json line, StackId stack, const ListedAccesses* accesses) const {
    fmt::print("{}",
               jsonLines_ ? jsonLine(std::move(line), stack, accesses) : textLine(line, stack, accesses));
  }

  std::string jsonLine(Json line, StackId stack, const ListedAccesses* accesses) const {
    if (accesses != nullptr) {
      line["reads"] = rangesJson(*accesses, Mode::Read);
      line["writes"] = rangesJson(*accesses, Mode::Write);
      for (const auto& [owner, name] : accesses->owners()) line["writesTo"].push_back(name);
    }
    line["stack"] = stackJson(stacks_, stack);
    return serialise(line, -1);
  }

  std::string textLine(const Json& line, StackId stack, const ListedAccesses* accesses) const {
    std::string text =
        fmt::format("{:>3} {:<6} {:<4} {} {}", line.contains("launch") ? line["launch"].dump() : "",
                    line.value("core", ""), line.value("pipe", ""),
                    line.value("instruction", line.value("family", "")), fieldsText(line["fields"]));
    for (const Mode side : {Mode::Read, Mode::Write}) {
      const std::string regions = accesses == nullptr ? "" : accesses->text(side);
      if (!regions.empty()) text += fmt::format("; {} {}", verbOf(side), regions);
    }
    if (const u32 process = line.value("process", 0U); process != 0)
      text += fmt::format("; in process {}", process);
    if (stack != kNoStack) text += "; at " + lineOf(stacks_.top(stacks_.userPart(stack)));
    return printable(text) + "\n";
  }

  bool jsonLines_;
  bool skipped_ = false;  // a chunk or record of an unknown kind
  Stacks stacks_;
  std::map<u32, Process> processes_;  // by id
  u32 processesBegun_ = 0;
  i64 launches_ = 0;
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
