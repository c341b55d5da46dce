#include "host_analyzer/confirm/run_outputs.h"

#include "host_analyzer/base/words.h"

namespace npusan {

class RunOutputs::Reader : public ProcessReader {
 public:
  Reader(RunOutputs& outputs, WalkedProcess& process) : outputs_(&outputs), process_(&process) {}

  void on(const Allocate& made) override {
    allocations_[made.address] = {fmt::format("{} of GM at {:#x}", counted(made.size, "byte"), made.address),
                                  Region(static_cast<i64>(made.address), static_cast<i64>(made.size)).span(),
                                  process_->program.stackOf(made.stack)};
  }
  void on(const LaunchBegin& launch) override { begin(launch.stream, launch.kernel, launch.stack, false); }
  void on(const Collective& call) override { begin(call.stream, call.call, call.stack, false); }
  void on(const HostTransfer& copy) override { begin(copy.stream, copy.call, copy.stack, copy.dst == 0); }

  void on(const Checksums& checksums) override {
    auto running = running_.extract(checksums.stream);
    if (running.empty()) return;
    Operation& operation = outputs_->operations_.emplace_back(std::move(running.mapped()));
    for (const BufferChecksum& sum : checksums.inputs)
      operation.inputs.push_back({allocations_[sum.allocation], sum.bytes, sum.crc});
    for (const BufferChecksum& sum : checksums.outputs)
      operation.outputs.push_back({allocations_[sum.allocation], sum.bytes, sum.crc});
    outputs_->byName_.emplace(operation.name, outputs_->operations_.size() - 1);
  }

 private:
  void begin(u32 stream, std::string_view what, const HostStack& calls, bool download) {
    const StackId stack = process_->program.stackOf(calls);
    running_[stream] = {.name = {std::string(what), stack, turns_[{stream, stack}]++},
                        .process = process_->number,
                        .stream = stream,
                        .download = download,
                        .endedBefore = outputs_->operations_.size()};
  }

  RunOutputs* outputs_;
  WalkedProcess* process_;
  std::map<u64, FindingBuffer> allocations_;
  std::map<u32, Operation> running_;  // by stream
  std::map<std::pair<u32, StackId>, u64> turns_;
};

RunOutputs::RunOutputs(Stacks& stacks)
    : walker_(stacks, 0,
              [this](WalkedProcess& process) { return std::make_unique<Reader>(*this, process); }) {}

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

// Processes and streams start in any order, so an operation is held against all its namesakes.
const RunOutputs::Operation* RunOutputs::closestTo(const Operation& operation) const {
  const auto likeness = [&operation](const Operation& other) {
    return std::tuple(other.results() == operation.results(), other.inputs == operation.inputs,
                      other.stream == operation.stream);
  };
  const Operation* closest = nullptr;
  for (auto [entry, last] = byName_.equal_range(operation.name); entry != last; ++entry) {
    const Operation& namesake = operations_[entry->second];
    if (closest == nullptr || likeness(namesake) > likeness(*closest)) closest = &namesake;
  }
  return closest;
}

std::vector<Change> RunOutputs::changesFrom(const RunOutputs& other) const {
  std::vector<Change> changes;
  std::map<u32, std::pair<size_t, size_t>> firsts;  // each process's first change, and its operation
  for (size_t i = 0; i < operations_.size(); ++i) {
    const Operation& operation = operations_[i];
    const Operation* closest = other.closestTo(operation);
    if (closest == nullptr || closest->results() == operation.results()) continue;
    const auto [first, isFirst] = firsts.try_emplace(operation.process, changes.size(), i);
    const bool sameInputs = closest->inputs == operation.inputs;
    changes.push_back({operation.name, operation.download, isFirst || sameInputs,
                       differing(operation.inputs, closest->inputs),
                       differing(operation.results(), closest->results()).front()});
    // A kernel can feed another that runs beside it and ends sooner.
    if (const auto [change, ended] = first->second; !isFirst && sameInputs && operation.endedBefore <= ended)
      changes[change].beginsHere = changes[change].inputs.empty();
  }
  return changes;
}

}  // namespace npusan
