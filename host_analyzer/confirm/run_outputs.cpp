#include "host_analyzer/confirm/run_outputs.h"

#include <set>

#include "host_analyzer/base/words.h"

namespace npusan {

void RunOutputs::consume(const Chunk& chunk) {
  if (chunk.tag == CoreRecords::kTag) return;
  const std::optional<Message> message = decodeMessage(chunk);
  if (!message) return;
  if (const auto* last = std::get_if<RunEnd>(&*message)) fatalSignal_ = last->signal;
  if (const auto* first = std::get_if<ProcessBegin>(&*message))
    processes_.insert_or_assign(chunk.process, Process{Program(*first, *stacks_)});
  const auto known = processes_.find(chunk.process);
  if (known == processes_.end()) return;
  Process& process = known->second;

  if (const auto* module = std::get_if<ModuleSites>(&*message)) {
    process.program.add(*module);
  } else if (const auto* made = std::get_if<Allocate>(&*message)) {
    process.allocations[made->address] = {
        fmt::format("{} of GM at {:#x}", counted(made->size, "byte"), made->address),
        Region(static_cast<i64>(made->address), static_cast<i64>(made->size)).span(),
        process.program.stackOf(made->stack)};
  } else if (const auto* launch = std::get_if<LaunchBegin>(&*message)) {
    begin(process, launch->stream, launch->kernel, launch->stack, false);
  } else if (const auto* collective = std::get_if<Collective>(&*message)) {
    begin(process, collective->stream, collective->call, collective->stack, false);
  } else if (const auto* copy = std::get_if<HostTransfer>(&*message)) {
    begin(process, copy->stream, copy->call, copy->stack, copy->dst == 0);
  } else if (const auto* checksums = std::get_if<Checksums>(&*message)) {
    end(chunk.process, process, *checksums);
  }
}

void RunOutputs::begin(Process& process, u32 stream, std::string_view what, const HostStack& calls,
                       bool download) {
  const StackId stack = process.program.stackOf(calls);
  process.running[stream] = {.name = {std::string(what), stack, process.turns[{stream, stack}]++},
                             .download = download};
}

void RunOutputs::end(u32 id, Process& process, const Checksums& checksums) {
  auto running = process.running.extract(checksums.stream);
  if (running.empty()) return;
  Operation& operation = operations_.emplace_back(std::move(running.mapped()));
  operation.process = id;
  for (const BufferChecksum& sum : checksums.inputs)
    operation.inputs.push_back({process.allocations[sum.allocation], sum.bytes, sum.crc});
  for (const BufferChecksum& sum : checksums.outputs)
    operation.outputs.push_back({process.allocations[sum.allocation], sum.bytes, sum.crc});
  byName_.emplace(operation.name, operations_.size() - 1);
}

bool RunOutputs::ran(std::string_view what) const {
  return std::ranges::any_of(operations_, [what](const Operation& one) { return one.name.what == what; });
}

std::vector<FindingBuffer> RunOutputs::differing(const std::vector<Sum>& sums,
                                                 const std::vector<Sum>& others) {
  std::vector<FindingBuffer> buffers;
  for (size_t i = 0; i < std::max(sums.size(), others.size()); ++i) {
    if (i >= sums.size() || i >= others.size() || sums[i] != others[i])
      buffers.push_back((i < sums.size() ? sums : others)[i].buffer);
  }
  return buffers;
}

// Processes start in any order, so an operation is held against all its namesakes.
std::vector<Change> RunOutputs::changesFrom(const RunOutputs& other) const {
  std::vector<Change> changes;
  std::set<u32> changedProcesses;
  for (const Operation& operation : operations_) {
    const Operation* closest = nullptr;
    bool same = false;
    for (auto [entry, last] = other.byName_.equal_range(operation.name); entry != last; ++entry) {
      const Operation& namesake = other.operations_[entry->second];
      same |= namesake.results() == operation.results();
      if (closest == nullptr || namesake.inputs == operation.inputs) closest = &namesake;
    }
    if (same || closest == nullptr) continue;
    const bool first = changedProcesses.insert(operation.process).second;
    changes.push_back({operation.name, operation.download, first || closest->inputs == operation.inputs,
                       differing(operation.inputs, closest->inputs),
                       differing(operation.results(), closest->results()).front()});
  }
  return changes;
}

}  // namespace npusan
