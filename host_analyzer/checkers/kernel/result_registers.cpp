#include "host_analyzer/checkers/kernel/result_registers.h"

#include "host_analyzer/findings/diagnostics/races.h"

namespace npusan {
namespace {

std::optional<Register> resultRegisterOf(const Record& record) {
  const auto* reduce = std::get_if<Reduce>(&record);
  if (reduce == nullptr) return Register::MergeCounts;
  if (reduce->output == ReduceOutput::Accumulator) return Register::Accumulator;
  if (reduce->op != ReduceOp::Sum && reduce->group == ReduceGroup::Repeat) return Register::MaxMinCount;
  return std::nullopt;
}

}  // namespace

void ResultRegisterChecker::noteWrite(const Actor& write, const Record& record, PerCore& core) const {
  const std::optional<Register> name = resultRegisterOf(record);
  if (!name) return;
  Result& result = core.results[*name];
  result.write = write;
  // It was still held up behind a wait when the register was read.
  if (result.read && result.read->epoch > write.epoch) judgeUnordered(*result.read, write, *core.clocks);
}

void ResultRegisterChecker::on(const Started<ReadResult>& event, PerCore& core) const {
  Result& result = core.results[event.record.name];
  result.read = event.actor;
  if (result.write && !core.clocks->issue().knows(result.write->moment()))
    judgeUnordered(event.actor, *result.write, *core.clocks);
}

// Auto-sync knows the library's calls that fetch these registers.
void ResultRegisterChecker::judgeUnordered(const Actor& read, const Actor& write, CoreClocks& clocks) const {
  const Stacks& stacks = context_->verdict.stacks;
  const bool inLibraryTerms = write.traits.tensorApi && stacks.top(read.stack).library;
  if (context_->autoSync && inLibraryTerms) return clocks.order(write.queue(), read.queue());
  context_->reportPair(read, write, [&] {
    return fault::ResultReadEarly{context_->siteOf(read, "read"),
                                  context_->siteOf(write, "write"),
                                  {write.stack, read.stack, {Pipe::V, Pipe::S}, inLibraryTerms},
                                  stacks.partingFrame(read.stack, write.stack)};
  });
}

}  // namespace npusan
