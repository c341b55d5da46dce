#include <cstring>

#include "host_analyzer/commands/check.h"
#include "host_analyzer/commands/timeline.h"
#include "host_analyzer/listing/print.h"
#include "host_analyzer/report/coverage.h"
#include "recorder/dump/chunk.h"
#include "tests/fuzz/dump_mutator.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/targets.h"

namespace npusan::fuzz {
namespace {

// As far as the chunks are whole.
std::string resealed(std::string_view bytes) {
  std::string dump = dumpHeader();
  bytes.remove_prefix(std::min(bytes.size(), kDumpHeaderBytes));
  while (bytes.size() >= kChunkHeaderBytes) {
    struct {
      u32 size, tag, process;
    } header;
    std::memcpy(&header, bytes.data(), sizeof header);
    const std::string_view chunk = bytes.substr(0, kChunkHeaderBytes + header.size);
    const size_t start = dump.size();
    sealChunk(dump.append(chunk), start, header.tag, header.process);
    bytes.remove_prefix(chunk.size());
  }
  return dump;
}

// Its options vary with its size.
ExitStatus checkDump(std::string_view dump, const std::string& format, bool redundantSync = false) {
  CheckOptions options{.redundantSync = redundantSync, .reports = {format}, .progressSeconds = 0};
  options.analysis.strictInit = dump.size() % 2 == 0;
  options.analysis.leakCheck = options.analysis.unusedMemory = dump.size() % 3 == 0;
  return examine([&] { return checkCommand({scratchFile("run.npurec", dump)}, options); },
                 format == "json" || format == "sarif" ? Printed::Json : Printed::Text);
}

std::vector<std::function<void(std::string_view dump)>> commandsOnDumps() {
  std::vector<std::function<void(std::string_view)>> commands;
  for (const std::string& format : reportFormats())
    commands.emplace_back([format](std::string_view dump) { checkDump(dump, format); });
  commands.emplace_back([](std::string_view dump) { checkDump(dump, "text", true); });
  commands.emplace_back([](std::string_view dump) {
    examine([&] { return timelineCommand({scratchFile("run.npurec", dump)}, {"-"}); }, Printed::Json);
  });
  for (const Printed printed : {Printed::Text, Printed::Json}) {
    commands.emplace_back([printed](std::string_view dump) {
      examine([&] { return printCommand(scratchFile("run.npurec", dump), printed == Printed::Json); });
    });
    commands.emplace_back([printed](std::string_view dump) {
      compareRuns(scratchFile("run.npurec", dump), scratchFile("golden.npurec", goldenTwinOf(dump)), printed);
    });
  }
  return commands;
}

void readCounters(std::string_view bytes) {
  Stacks stacks;
  Verdict verdict(stacks);
  try {
    verdict.coverage = readCoverage(scratchFile("counts/module", bytes).parent_path());
  } catch (const MalformedData&) {
    return;
  }
  renderLcov(verdict, {});
  requireSafeOnTerminal(renderHtml(verdict, {}) + renderText(verdict));
}

}  // namespace

void fuzzAnalyzer(std::string_view bytes) {
  static const auto kCommands = commandsOnDumps();
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  // Most commands take much longer than the analysis, so the size chooses one for every other dump.
  const size_t choice = bytes.size() / 2 % (2 * kCommands.size());
  kCommands[choice < kCommands.size() ? choice : 0](bytes);
#else
  for (const auto& command : kCommands) command(bytes);
#endif
}

void fuzzDump(std::string_view bytes) {
  if (!bytes.starts_with(kDumpMagic.front())) return readCounters(bytes);
  const std::string whole = resealed(bytes);
  if (checkDump(bytes, "text") == ExitStatus::Clean)
    require(bytes.substr(kDumpHeaderBytes) == whole.substr(kDumpHeaderBytes), "damage is never clean");
  fuzzAnalyzer(whole);
}

}  // namespace npusan::fuzz
