// `npusan print`: the host's chunks, and decoded records with their footprints.
#include "host_analyzer/listing/print.h"

#include "host_analyzer/base/words.h"
#include "host_analyzer/listing/accesses.h"
#include "host_analyzer/listing/fields.h"
#include "host_analyzer/output/console.h"
#include "host_analyzer/trace/walker.h"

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
  Printer(const Stacks& stacks, bool jsonLines) : stacks_(&stacks), jsonLines_(jsonLines) {}

  void emit(Json line, StackId stack, const ListedAccesses* accesses) const {
    fmt::print("{}",
               jsonLines_ ? jsonLine(std::move(line), stack, accesses) : textLine(line, stack, accesses));
  }

 private:
  std::string jsonLine(Json line, StackId stack, const ListedAccesses* accesses) const {
    if (accesses != nullptr) {
      line["reads"] = rangesJson(*accesses, Mode::Read);
      line["writes"] = rangesJson(*accesses, Mode::Write);
      for (const auto& [owner, name] : accesses->owners()) line["writesTo"].push_back(name);
    }
    line["stack"] = stackJson(*stacks_, stack);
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
    if (stack != kNoStack) text += "; at " + lineOf(stacks_->top(stacks_->userPart(stack)));
    return printable(text) + "\n";
  }

  const Stacks* stacks_;
  bool jsonLines_;
};

class LaunchPrinter : public LaunchReader {
 public:
  LaunchPrinter(const Printer& printer, const WalkedLaunch& launch) : printer_(&printer), launch_(&launch) {}

  bool wants(const CoreRecords& chunk) override {
    core_ = launch_->nameOfCore(chunk.core);
    if (chunk.lost > 0) {
      printer_->emit({{"launch", launch_->id.number},
                      {"core", core_},
                      {"family", "lost"},
                      {"fields", {{"records", chunk.lost}}}},
                     kNoStack, nullptr);
    }
    return true;
  }

  void on(const WalkedInstruction& instruction) override {
    const ListedAccesses accesses(instruction);
    Listing record = listRecord(instruction.record);
    printer_->emit({{"launch", launch_->id.number},
                    {"core", core_},
                    {"pipe", nameOf(instruction.actor.pipe)},
                    {"family", record.family},
                    {"instruction", instruction.name},
                    {"fields", std::move(record.fields)}},
                   instruction.actor.stack, &accesses);
  }

 private:
  const Printer* printer_;
  const WalkedLaunch* launch_;
  std::string core_;  // of the chunk in hand
};

class ProcessPrinter : public ProcessReader {
 public:
  ProcessPrinter(const Printer& printer, WalkedProcess& process)
      : printer_(&printer), chunks_(process.program), number_(process.number) {}

  void onAny(const Message& message) override {
    std::optional<Listing> chunk = chunks_.list(message);
    if (!chunk) return;
    printer_->emit({{"core", "host"},
                    {"process", number_},
                    {"family", chunk->family},
                    {"fields", std::move(chunk->fields)}},
                   chunk->stack, nullptr);
  }

  std::unique_ptr<LaunchReader> open(const WalkedLaunch& launch, const LaunchBegin& /*begin*/) override {
    return std::make_unique<LaunchPrinter>(*printer_, launch);
  }

 private:
  const Printer* printer_;
  ChunkLister chunks_;
  u32 number_;
};

}  // namespace

ExitStatus printCommand(const std::string& dump, bool jsonLines) {
  Stacks stacks;
  const Printer printer(stacks, jsonLines);
  const std::vector<std::string> causes = walkDump(dump, stacks, 0, [&printer](WalkedProcess& process) {
                                            return std::make_unique<ProcessPrinter>(printer, process);
                                          }).causes();
  for (const std::string& cause : causes) say("incomplete", cause);
  return causes.empty() ? ExitStatus::Clean : ExitStatus::Incomplete;
}

}  // namespace npusan
