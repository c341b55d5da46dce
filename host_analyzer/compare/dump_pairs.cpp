#include "host_analyzer/compare/dump_pairs.h"

#include <fmt/format.h>

#include "host_analyzer/base/files.h"
#include "host_analyzer/compare/stream_pairs.h"
#include "host_analyzer/replay/joined_dumps.h"
#include "host_analyzer/trace/dump_reader.h"

namespace npusan::compare {
namespace {

// What one process ran on one device.
struct DeviceLog {
  std::string file;
  std::string program;
  std::optional<u32> rank;
  u64 process = 0;
  u32 device = 0;
  std::vector<LoggedOperation> operations;
  std::vector<std::string> job;  // the dumps that are checked together, its own first
};

struct RunLog {
  // By rank, device, and order among the processes that have both the same.
  std::map<std::tuple<std::optional<u32>, u32, u64>, DeviceLog> devices;
  u64 processes = 0;
  bool whole = true;
};

RunLog readRun(const std::vector<std::string>& files, Runs& runs) {
  RunLog run;
  std::vector<DeviceLog> devices;
  for (const std::string& file : files) {
    DumpLog dump = readDumpLog(file, *runs.stacks, runs.survey);
    runs.dumps.push_back(std::move(dump.facts));
    run.whole &= dump.whole;
    for (ProcessLog& process : dump.processes) {
      std::map<u32, std::vector<LoggedOperation>> byDevice;
      for (LoggedOperation& operation : process.operations)
        byDevice[operation.device].push_back(std::move(operation));
      for (auto& [device, operations] : byDevice) {
        const auto rank = process.ranks.find(device);
        devices.push_back({file, process.program,
                           rank == process.ranks.end() ? std::nullopt : std::optional(rank->second),
                           run.processes, device, std::move(operations)});
      }
      ++run.processes;
    }
  }
  // A test runner starts its programs in any order.
  std::ranges::sort(devices, {}, [](const DeviceLog& log) { return std::tie(log.program, log.process); });
  std::map<std::pair<std::optional<u32>, u32>, u64> alike;
  for (DeviceLog& log : devices) {
    const std::tuple key(log.rank, log.device, alike[{log.rank, log.device}]++);
    log.job = {log.file};
    if (log.rank) std::ranges::remove_copy(files, std::back_inserter(log.job), log.file);
    run.devices.emplace(key, std::move(log));
  }
  return run;
}

std::vector<const LoggedBuffer*> buffersOf(const LoggedOperation* operation, Role role) {
  std::vector<const LoggedBuffer*> buffers;
  if (operation == nullptr || !operation->buffers) return buffers;
  for (const LoggedBuffer& buffer : *operation->buffers) {
    if (buffer.role == role) buffers.push_back(&buffer);
  }
  return buffers;
}

std::vector<Operand> pairBuffers(const LoggedOperation* target, const LoggedOperation* golden) {
  std::vector<Operand> operands;
  for (const Role role : {Role::input, Role::output}) {
    const std::vector<const LoggedBuffer*> ours = buffersOf(target, role);
    const std::vector<const LoggedBuffer*> theirs = buffersOf(golden, role);
    for (size_t i = 0; i < std::max(ours.size(), theirs.size()); ++i) {
      const auto valueIn = [i](const std::vector<const LoggedBuffer*>& buffers) {
        if (i >= buffers.size()) return Value{};
        return Value{Value::Kind::Checksum, fmt::format("{:08x}", buffers[i]->sum.crc),
                     fmt::format("{} bytes", buffers[i]->sum.bytes)};
      };
      const LoggedBuffer& buffer = *(i < ours.size() ? ours : theirs)[i];
      Operand& operand =
          operands.emplace_back(fmt::format("{}.{}", role == Role::input ? "input" : "output", i), role,
                                valueIn(ours), valueIn(theirs));
      operand.note =
          fmt::format("{} bytes of the allocation at {:#x}", buffer.sum.bytes, buffer.sum.allocation);
      operand.allocatedAt = buffer.allocatedAt;
    }
  }
  return operands;
}

Operation pairOperations(const LoggedOperation* target, const LoggedOperation* golden) {
  const LoggedOperation& either = target != nullptr ? *target : *golden;
  Operation operation{.name = either.name,
                      .operands = pairBuffers(target, golden),
                      .place = {{"stream", either.stream}},
                      .stack = either.stack};
  if (either.launch) operation.place.push_back({"launch", *either.launch});
  if (target != nullptr) operation.exchanges = target->exchanges;
  if (target == nullptr || golden == nullptr) {
    operation.unpaired = target != nullptr ? kOnlyInTarget : kOnlyInGolden;
  } else if (target->name != golden->name) {
    operation.unpaired = fmt::format("the golden run has {} in its place", golden->name);
  } else if (!target->buffers || !golden->buffers) {
    const Value unrecorded{Value::Kind::Unrecorded};
    operation.operands = {{"buffers", Role::input, unrecorded, unrecorded, Match::unknown}};
  }
  return operation;
}

bool liesIn(const Finding& finding, const Operation& operation, std::optional<u64> launch) {
  if (launch && finding.kind == Kind::Deadlock && finding.kernel == operation.name) return true;
  return std::ranges::any_of(finding.sites, [&](const FindingSite& site) {
    if (!site.execution) return site.stack == operation.stack;
    // The same fault in the same launch of several ranks is one finding, which names any of them.
    const LaunchId id = site.execution->launch;
    return id.number == launch && (id.run == 0 || finding.kernel == operation.name);
  });
}

class DeviceTrack : public Track {
 public:
  DeviceTrack(DeviceLog target, DeviceLog golden, Place coordinates, bool whole, Stacks& stacks)
      : Track(target.operations.empty() ? golden.file : target.file, std::move(coordinates)),
        target_(std::move(target)),
        golden_(std::move(golden)),
        whole_(whole),
        stacks_(&stacks) {}

  void read(Survey& /*survey*/, const Visitor& visit) const override {
    for (const auto& [ours, theirs] : pairByStream(target_.operations, golden_.operations, whole_))
      visit(pairOperations(ours, theirs));
  }

  Context contextOf(const Operation& operation, Survey& survey) const override {
    const DeviceLog& log = operation.unpaired == kOnlyInGolden ? golden_ : target_;
    if (!std::ranges::all_of(log.job, isRegularFile)) {
      survey.note("a pipe cannot be read twice, so no findings are shown");
      return {};
    }
    const auto place = std::ranges::find(operation.place, "launch", &Coordinate::name);
    const std::optional<u64> launch =
        place == operation.place.end() ? std::nullopt : std::optional(place->value);
    const auto verdict = std::make_shared<Verdict>(*stacks_);
    // Else a finding would show only the first launch in which it occurs.
    if (launch) verdict->selection.launches = {*launch};
    replayDumps(log.job, *verdict, {});
    verdict->discardIf([&](const Finding& finding) { return !liesIn(finding, operation, launch); });
    if (!verdict->complete()) survey.note("findings may be missing: " + verdict->gaps.front());
    return {.verdict = verdict};
  }

 private:
  DeviceLog target_;
  DeviceLog golden_;
  bool whole_;
  Stacks* stacks_;
};

}  // namespace

Runs openDumps(const std::vector<std::string>& target, const std::vector<std::string>& golden) {
  Runs runs{.kind = "npusan dump", .paired = !golden.empty()};
  RunLog ours = readRun(target, runs);
  RunLog theirs = readRun(golden, runs);
  if (!runs.paired || runs.survey.refused()) return runs;
  for (const auto& [key, log] : theirs.devices) ours.devices.try_emplace(key);
  Round& round = runs.rounds.emplace_back();
  for (auto& [key, log] : ours.devices) {
    DeviceLog& partner = theirs.devices[key];
    const DeviceLog& either = log.operations.empty() ? partner : log;
    Place place;
    if (either.rank) place.push_back({"rank", *either.rank});
    if (!either.rank && ours.processes > 1) place.push_back({"process", either.process});
    place.push_back({"device", either.device});
    round.tracks.push_back(std::make_unique<DeviceTrack>(std::move(log), std::move(partner), std::move(place),
                                                         ours.whole && theirs.whole, *runs.stacks));
  }
  return runs;
}

}  // namespace npusan::compare
