#include "host_analyzer/compare/dump_log.h"

#include <fmt/format.h>

#include <deque>
#include <fstream>

#include "host_analyzer/base/files.h"
#include "host_analyzer/trace/walker.h"
#include "recorder/base/names.h"

namespace npusan::compare {
namespace {

std::string versionOf(const std::string& file) {
  constexpr std::streamoff kVersionOffset = 8;
  u16 version[2] = {};
  if (!isRegularFile(file)) return fmt::format("{}.x", kDumpMajorVersion);
  std::ifstream(file).seekg(kVersionOffset).read(reinterpret_cast<char*>(version), sizeof version);
  return fmt::format("{}.{}", version[0], version[1]);
}

bool isTransfer(CollectiveOp op) { return op == CollectiveOp::Send || op == CollectiveOp::Recv; }

bool needsTasks(Tool tool) { return tool == Tool::racecheck || tool == Tool::initcheck; }

// What all the processes of a dump add to.
struct DumpTotals {
  std::string file;
  Survey* survey;
  std::deque<ProcessLog> processes;
  std::set<Level> levels;
  std::set<std::string> chips;
  bool summed = true;
  u64 launches = 0;
  u64 instrumented = 0;
  u64 collectives = 0;
};

class ProcessLogger : public ProcessReader {
 public:
  ProcessLogger(DumpTotals& totals, Program& program)
      : totals_(&totals),
        program_(&program),
        log_(&totals.processes.emplace_back(totals.file, program.name())) {
    // Format 1.0 holds instructions.
    totals.levels.insert(program.level() == Level::unstated ? Level::instruction : program.level());
    totals.summed &= program.hasChecksums();
  }

  void on(const TaskBegin& task) override { current_.erase(task.stream); }
  void on(const Allocate& allocate) override {
    allocations_[allocate.address] = program_->stackOf(allocate.stack);
  }
  void on(const Communicator& communicator) override {
    communicators_[{communicator.group, communicator.rank}] = communicator;
    log_->ranks.emplace(communicator.device, communicator.rank);
  }
  void on(const DeviceFailure& failure) override {
    totals_->survey->noteGap(fmt::format("{} says: {}", totals_->file, failure.cause));
  }

  std::unique_ptr<LaunchReader> open(const WalkedLaunch& launch, const LaunchBegin& begin) override {
    ++totals_->launches;
    totals_->chips.insert(begin.soc.name);
    totals_->instrumented += begin.instrumented ? 1 : 0;
    current_[begin.stream] = log_->operations.size();
    log_->operations.push_back({std::string(begin.kernel), begin.device, begin.stream,
                                program_->stackOf(begin.stack), launch.id.number});
    return nullptr;
  }

  void on(const Collective& call) override {
    const auto communicator = communicators_.find({call.group, call.rank});
    if (communicator == communicators_.end()) throw MalformedData("a collective has no communicator");
    std::vector<LoggedOperation>& operations = log_->operations;
    const auto current = current_.find(call.stream);
    const bool continuesBatch = call.call == "HcclBatchSendRecv" && current != current_.end() &&
                                operations[current->second].name == call.call &&
                                !operations[current->second].buffers;
    if (!continuesBatch) {
      ++totals_->collectives;
      current_[call.stream] = operations.size();
      operations.push_back(
          {std::string(call.call), communicator->second.device, call.stream, program_->stackOf(call.stack)});
    }
    Exchange exchange{fmt::format("{:x}", call.group), std::max(communicator->second.ranks, 1U)};
    if (isTransfer(call.op)) {
      const bool sends = call.op == CollectiveOp::Send;
      exchange.channel +=
          fmt::format(" {} to {}", sends ? call.rank : call.partner, sends ? call.partner : call.rank);
      exchange.members = call.rank == call.partner ? 1 : 2;
    }
    operations[current_[call.stream]].exchanges.push_back(exchange);
  }

  void on(const Checksums& sums) override {
    const auto current = current_.find(sums.stream);
    // A recording window may have opened during the operation.
    if (current == current_.end()) return;
    std::optional<std::vector<LoggedBuffer>>& buffers = log_->operations[current->second].buffers;
    if (!buffers) buffers.emplace();
    for (const Role role : {Role::input, Role::output}) {
      for (const BufferChecksum& sum : role == Role::input ? sums.inputs : sums.outputs)
        buffers->push_back({sum, role, allocations_[sum.allocation]});
    }
  }

 private:
  DumpTotals* totals_;
  Program* program_;
  ProcessLog* log_;
  std::map<u64, StackId> allocations_;
  std::map<std::pair<u64, u32>, Communicator> communicators_;  // by group and rank
  std::map<u32, size_t> current_;                              // each stream's operation
};

std::vector<std::string> supportedChecks(const DumpTotals& totals, bool comparable) {
  const std::set<Level>& levels = totals.levels;
  std::vector<std::string> checks;
  for (unsigned tool = 0; tool < kEnumSize<Tool> && !levels.empty(); ++tool) {
    const std::string name(nameOf(static_cast<Tool>(tool)));
    if (*levels.begin() == Level::instruction && totals.instrumented == totals.launches) {
      checks.push_back(name);
    } else if (totals.instrumented > 0 && *levels.rbegin() == Level::instruction) {
      checks.push_back(name + " (not in every kernel)");
    } else if (*levels.rbegin() >= Level::task || !needsTasks(static_cast<Tool>(tool))) {
      checks.push_back(name + " (not inside kernels)");
    }
  }
  if (comparable) checks.emplace_back("diff");
  return checks;
}

std::vector<Fact> factsOf(const DumpTotals& totals, u64 lostRecords, bool comparable) {
  std::vector<std::string_view> levels(totals.levels.size());
  std::ranges::transform(totals.levels, levels.begin(), nameOf<Level>);
  return {{"file", totals.file},
          {"format", versionOf(totals.file)},
          {"chips", std::vector(totals.chips.begin(), totals.chips.end())},
          {"level", fmt::format("{}", fmt::join(levels, ", "))},
          {"processes", totals.processes.size()},
          {"launches", totals.launches},
          {"collectives", totals.collectives},
          {"lost_records", lostRecords},
          {"checks", supportedChecks(totals, comparable)}};
}

}  // namespace

DumpLog readDumpLog(const std::string& file, Stacks& stacks, Survey& survey) {
  DumpTotals totals{file, &survey};
  const Omissions omissions = walkDump(file, stacks, 0, [&totals](WalkedProcess& process) {
    return std::make_unique<ProcessLogger>(totals, process.program);
  });
  // Checksums do not pass through the ring, so its losses take nothing from a comparison.
  if (omissions.unknown) survey.noteGap(*omissions.unknown);
  if (omissions.cut) survey.noteGap(*omissions.cut);
  DumpLog log{.whole = !omissions.cut};
  for (ProcessLog& process : totals.processes) {
    if (!process.operations.empty()) log.processes.push_back(std::move(process));
  }
  if (!totals.summed) {
    survey.add({file, "it has no checksums", "record it with npusan run --checksums --dump FILE"});
  } else if (log.processes.empty() && log.whole) {
    survey.add({file, "it holds no launch or collective",
                "record a program that has some, with npusan run --checksums and --level op or above"});
  }
  log.facts = factsOf(totals, omissions.lostRecords, totals.summed && !log.processes.empty());
  return log;
}

}  // namespace npusan::compare
