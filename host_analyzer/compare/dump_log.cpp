#include "host_analyzer/compare/dump_log.h"

#include <fmt/format.h>

#include <deque>
#include <fstream>

#include "host_analyzer/base/files.h"
#include "host_analyzer/trace/dump_reader.h"
#include "host_analyzer/trace/program.h"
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

class LogReader {
 public:
  LogReader(std::string file, Stacks& stacks, Survey& survey)
      : file_(std::move(file)), stacks_(&stacks), survey_(&survey) {}

  void consume(const Chunk& chunk) {
    const u64 position = chunks_++;
    std::optional<Message> message = decodeMessage(chunk);
    if (!message) return noteGap("has chunks of a kind that this version of npusan does not know");
    if (const auto* end = std::get_if<RunEnd>(&*message)) {
      if (end->chunks != position) throw MalformedData("whole chunks are missing");
      if (end->signal != 0) noteLoss(fmt::format("is of a program that signal {} killed", end->signal));
    } else if (auto* begin = std::get_if<ProcessBegin>(&*message)) {
      // Format 1.0 holds instructions.
      levels_.insert(begin->level == Level::unstated ? Level::instruction : begin->level);
      const bool checksums = begin->checksums;
      Process& process = processes_.emplace_back(Program(std::move(*begin), *stacks_), checksums);
      process.log = {file_, process.program.name()};
      running_[chunk.process] = &process;
    } else {
      const auto process = running_.find(chunk.process);
      if (process == running_.end()) throw MalformedData("a chunk belongs to no process");
      std::visit([&](const auto& payload) { on(*process->second, payload); }, *message);
    }
  }

  DumpLog finish(const std::optional<std::string>& damage) {
    if (damage) {
      survey_->noteGap(*damage);
      log_.whole = false;
    }
    bool summed = !processes_.empty();
    for (Process& process : processes_) {
      if (!process.ended && log_.whole)
        noteLoss(fmt::format("stops before the end of {}", process.log.program));
      summed &= process.checksums;
      if (!process.log.operations.empty()) log_.processes.push_back(std::move(process.log));
    }
    if (!summed && !processes_.empty()) {
      survey_->add({file_, "it has no checksums", "record it with npusan run --checksums --dump FILE"});
    } else if (log_.processes.empty()) {
      survey_->add({file_, "it holds no launch or collective",
                    "record a program that has some, with npusan run --checksums and --level op or above"});
    }
    describe(summed && !log_.processes.empty());
    return std::move(log_);
  }

 private:
  struct Process {
    Program program;
    bool checksums;
    ProcessLog log;
    bool ended = false;
    std::map<u64, StackId> allocations;
    std::map<std::pair<u64, u32>, Communicator> communicators;  // by group and rank
    std::map<u32, size_t> current;                              // each stream's operation
  };

  void noteGap(const std::string& cause) { survey_->noteGap(fmt::format("{} {}", file_, cause)); }
  void noteLoss(const std::string& cause) {
    noteGap(cause);
    log_.whole = false;
  }

  static void on(Process& /*process*/, const auto& /*payload*/) {}
  static void on(Process& process, const ProcessEnd& /*end*/) { process.ended = true; }
  static void on(Process& process, const ModuleSites& sites) { process.program.add(sites); }
  static void on(Process& process, const TaskBegin& task) { process.current.erase(task.stream); }
  static void on(Process& process, const Allocate& allocate) {
    process.allocations[allocate.address] = process.program.stackOf(allocate.stack);
  }
  static void on(Process& process, const Communicator& communicator) {
    process.communicators[{communicator.group, communicator.rank}] = communicator;
    process.log.ranks.emplace(communicator.device, communicator.rank);
  }
  void on(Process& /*process*/, const CoreRecords& records) { lost_ += std::min(records.lost, ~lost_); }
  void on(Process& /*process*/, const DeviceFailure& failure) {
    noteGap(fmt::format("says: {}", failure.cause));
  }

  void on(Process& process, const LaunchBegin& launch) {
    chips_.insert(launch.soc.name);
    instrumented_ += launch.instrumented ? 1 : 0;
    process.current[launch.stream] = process.log.operations.size();
    process.log.operations.push_back({std::string(launch.kernel), launch.device, launch.stream,
                                      process.program.stackOf(launch.stack), launches_++});
  }

  void on(Process& process, const Collective& call) {
    const auto communicator = process.communicators.find({call.group, call.rank});
    if (communicator == process.communicators.end()) throw MalformedData("a collective has no communicator");
    std::vector<LoggedOperation>& operations = process.log.operations;
    const auto current = process.current.find(call.stream);
    const bool continuesBatch = call.call == "HcclBatchSendRecv" && current != process.current.end() &&
                                operations[current->second].name == call.call &&
                                !operations[current->second].buffers;
    if (!continuesBatch) {
      ++collectives_;
      process.current[call.stream] = operations.size();
      operations.push_back({std::string(call.call), communicator->second.device, call.stream,
                            process.program.stackOf(call.stack)});
    }
    Exchange exchange{fmt::format("{:x}", call.group), std::max(communicator->second.ranks, 1U)};
    if (isTransfer(call.op)) {
      const bool sends = call.op == CollectiveOp::Send;
      exchange.channel +=
          fmt::format(" {} to {}", sends ? call.rank : call.partner, sends ? call.partner : call.rank);
      exchange.members = call.rank == call.partner ? 1 : 2;
    }
    operations[process.current[call.stream]].exchanges.push_back(exchange);
  }

  static void on(Process& process, const Checksums& sums) {
    const auto current = process.current.find(sums.stream);
    // A recording window may have opened during the operation.
    if (current == process.current.end()) return;
    std::optional<std::vector<LoggedBuffer>>& buffers = process.log.operations[current->second].buffers;
    if (!buffers) buffers.emplace();
    for (const Role role : {Role::input, Role::output}) {
      for (const BufferChecksum& sum : role == Role::input ? sums.inputs : sums.outputs)
        buffers->push_back({sum, role, process.allocations[sum.allocation]});
    }
  }

  std::vector<std::string> supportedChecks(bool comparable) const {
    std::vector<std::string> checks;
    for (unsigned tool = 0; tool < kEnumSize<Tool> && !levels_.empty(); ++tool) {
      const std::string name(nameOf(static_cast<Tool>(tool)));
      if (*levels_.begin() == Level::instruction && instrumented_ == launches_) {
        checks.push_back(name);
      } else if (instrumented_ > 0 && *levels_.rbegin() == Level::instruction) {
        checks.push_back(name + " (not in every kernel)");
      } else if (*levels_.rbegin() >= Level::task || !needsTasks(static_cast<Tool>(tool))) {
        checks.push_back(name + " (not inside kernels)");
      }
    }
    if (comparable) checks.emplace_back("diff");
    return checks;
  }

  void describe(bool comparable) {
    std::vector<std::string_view> levels(levels_.size());
    std::ranges::transform(levels_, levels.begin(), nameOf<Level>);
    log_.facts = {{"file", file_},
                  {"format", versionOf(file_)},
                  {"chips", std::vector(chips_.begin(), chips_.end())},
                  {"level", fmt::format("{}", fmt::join(levels, ", "))},
                  {"processes", processes_.size()},
                  {"launches", launches_},
                  {"collectives", collectives_},
                  {"lost_records", lost_},
                  {"checks", supportedChecks(comparable)}};
  }

  std::string file_;
  Stacks* stacks_;
  Survey* survey_;
  std::deque<Process> processes_;
  std::map<u32, Process*> running_;
  DumpLog log_;
  std::set<Level> levels_;
  std::set<std::string> chips_;
  u64 chunks_ = 0;
  u64 launches_ = 0;
  u64 instrumented_ = 0;
  u64 collectives_ = 0;
  u64 lost_ = 0;
};

}  // namespace

DumpLog readDumpLog(const std::string& file, Stacks& stacks, Survey& survey) {
  LogReader reader(file, stacks, survey);
  return reader.finish(readDump(file, [&reader](const Chunk& chunk) { reader.consume(chunk); }));
}

}  // namespace npusan::compare
