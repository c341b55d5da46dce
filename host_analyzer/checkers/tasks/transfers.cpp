#include "host_analyzer/checkers/tasks/transfers.h"

#include "host_analyzer/checkers/pools.h"
#include "host_analyzer/findings/diagnostics/accesses.h"
#include "recorder/dump/element_sizes.h"

namespace npusan {
namespace {

Region partIn(const Buffer& buffer, Range bytes) {
  const Range part = bytes & buffer.bounds;
  return {part.begin, part.size()};
}

}  // namespace

using Parts = std::vector<Undefined>;

Transfers::End Transfers::touchGm(const std::shared_ptr<TaskRun>& task, u64 address, u64 size, Mode mode,
                                  AtomicMode atomic) {
  if (address == 0) return {};
  const Range bytes = rangeAt(address, size);
  const FindingSite site = hostSite(nounOf(mode), task->call, task->stack);
  Buffer* buffer = memory_->gm.near(bytes.begin);
  bool whole = buffer != nullptr && !buffer->freed && buffer->bounds.contains(bytes);
  if (!whole) {
    job_->verdict.add(fault::keyOfStray(site.stack, buffer),
                      [&] { return describe(fault::StrayAccess{site, mode, Space::GM, bytes, buffer}); });
  } else if (!checkPools(job_->verdict, *buffer, bytes, mode, site) && mode == Mode::Read) {
    whole = false;
  }
  if (buffer == nullptr || buffer->freed || !buffer->bounds.meets(bytes)) return {};
  return {buffer, bytes & buffer->bounds, whole,
          races_->access(task, *buffer, partIn(*buffer, bytes), mode, atomic)};
}

void Transfers::touchPinned(const std::shared_ptr<TaskRun>& task, u64 address, u64 size, Mode mode) {
  const Range bytes = rangeAt(address, size);
  Buffer* buffer = address != 0 ? memory_->pinned.near(bytes.begin) : nullptr;
  if (buffer == nullptr || !buffer->bounds.contains(bytes.begin)) return;
  if (!buffer->freed) races_->access(task, *buffer, partIn(*buffer, bytes), mode);
  if (!buffer->freed && buffer->bounds.contains(bytes)) return;
  job_->verdict.add(fault::keyOfStray(task->stack, buffer), [&] {
    return describe(
        fault::StrayAccess{hostSite(nounOf(mode), task->call, task->stack), mode, Space::GM, bytes, buffer});
  });
}

void Transfers::fill(const End& dst, const Parts& undefined, bool keepsOld) {
  if (dst.buffer == nullptr) return;
  const Region region(dst.bytes.begin, dst.bytes.size());
  if (!keepsOld) dst.buffer->values.define(region);
  for (const auto& [offsets, origin] : undefined) {
    const Range bytes = Range{dst.bytes.begin + offsets.begin, dst.bytes.begin + offsets.end} & dst.bytes;
    if (dst.whole && !bytes.empty()) dst.buffer->values.undefine(bytes, origin);
  }
  if (dst.buffer->shared != nullptr) dst.buffer->shared->spread(*dst.buffer, region);
}

void Transfers::define(Range bytes) {
  Buffer* buffer = memory_->gm.near(bytes.begin);
  if (buffer != nullptr && !buffer->freed && buffer->bounds.meets(bytes))
    fill({buffer, bytes & buffer->bounds}, {}, false);
}

void Transfers::check(const HostTransfer& transfer, StackId stack) {
  if (transfer.size == 0) return;
  const std::shared_ptr<TaskRun> task = order_->start(transfer.stream, transfer.call, stack);
  touchPinned(task, transfer.pinnedSrc, transfer.size, Mode::Read);
  touchPinned(task, transfer.pinnedDst, transfer.size, Mode::Write);
  const End src = touchGm(task, transfer.src, transfer.size, Mode::Read);
  const End dst = touchGm(task, transfer.dst, transfer.size, Mode::Write);
  if (src.whole && transfer.dst == 0) undefined_->checkDownload(src.readBy(*task));
  fill(dst, src.whole && dst.whole ? undefined_->partsOf(src.readBy(*task), false) : Parts(), false);
}

// They are judged as a whole, because the gaps between them need not be written.
void Transfers::checkArguments(const LaunchBegin& launch, StackId stack) {
  if (launch.argumentBytes == 0) return;
  const std::shared_ptr<TaskRun> task =
      order_->start(launch.stream, fmt::format("the launch of {}", launch.kernel), stack);
  const End arguments = touchGm(task, launch.argumentsInGm, launch.argumentBytes, Mode::Read);
  if (arguments.whole) undefined_->checkSource(arguments.readBy(*task));
}

// A rank's source is judged as a whole, because a piece of it may be all padding.
void Transfers::check(const Collective& collective, StackId stack) {
  const Range source = rangeAt(collective.src, collective.srcSize);
  Buffer* buffer = source.empty() ? nullptr : memory_->gm.near(source.begin);
  const bool inBounds = buffer != nullptr && !buffer->freed && buffer->bounds.contains(source);
  // The steps that read it are still to come, and any of them may race.
  const TaskId anyStep{order_->laneOf(collective.stream), ~Tick{0}};
  if (inBounds && undefined_->checkSource({*buffer, source, collective.call, stack, anyStep})) {
    excused_.erase(collective.stream);
  } else {
    excused_.insert(collective.stream);
  }

  const u64 element = bytesOf(collective.type);
  const bool needsAlignment =
      collective.op == CollectiveOp::AllReduce || collective.op == CollectiveOp::ReduceScatter;
  for (const auto& [address, mode] : {std::pair(collective.src, Mode::Read), {collective.dst, Mode::Write}}) {
    if (!needsAlignment || address % element == 0) continue;
    job_->verdict.add({Kind::Misaligned, stack}, [&] {
      return describe(fault::Misaligned{
          hostSite(nounOf(mode), collective.call, stack), mode, {Space::GM, address}, element});
    });
  }
}

void Transfers::check(const TaskRecord& record, StackId stack) {
  if (record.size == 0) return;
  const std::shared_ptr<TaskRun> task = order_->start(record.stream, record.call, stack);
  const bool ofCollective = !record.signals() && record.notify.scope != 0;
  const End src = touchGm(task, record.src, record.size, Mode::Read);
  Parts undefined;
  if (src.whole &&
      (ofCollective ? !excused_.contains(record.stream) : undefined_->checkSource(src.readBy(*task))))
    undefined = undefined_->partsOf(src.readBy(*task), true);
  if (ofCollective && record.dst == 0) {
    if (!undefined.empty()) job_->undefinedInFlight[keyOf(record.notify)] = std::move(undefined);
    return;
  }
  if (auto sent = ofCollective ? job_->undefinedInFlight.extract(keyOf(record.notify))
                               : decltype(job_->undefinedInFlight)::node_type())
    undefined = std::move(sent.mapped());

  // Reductions of one kind into the same bytes are atomic.
  const AtomicMode atomic{static_cast<AtomicType>(record.type), static_cast<AtomicOp>(record.reduce)};
  const End dst = touchGm(task, record.dst, record.size, record.reduces() ? Mode::Atomic : Mode::Write,
                          record.reduces() ? atomic : AtomicMode{});
  const bool keepsOld = record.reduces() && dst.whole &&
                        (ofCollective || undefined_->checkSource(dst.readBy(*task), Mode::Atomic));
  fill(dst, undefined, keepsOld);
}

void Transfers::report(const DestinationTouched& touch, StackId stack, StackId laterStack) {
  const Range bytes = rangeAt(touch.address, 1);
  const Buffer* buffer = memory_->pinned.near(bytes.begin);
  if (buffer == nullptr) return;
  job_->verdict.add({Kind::Race, stack, laterStack}, [&] {
    return describe(fault::TouchedDestination{*buffer, bytes, touch.call, stack, laterStack});
  });
}

void Transfers::report(const SourceChanged& change, StackId stack, StackId laterStack) {
  const Range bytes = rangeAt(change.address, change.size);
  const Buffer* buffer = memory_->pinned.near(bytes.begin);
  if (buffer == nullptr) return;
  job_->verdict.add({Kind::Race, stack, laterStack}, [&] {
    return describe(fault::ChangedSource{*buffer, bytes, change.call, stack, change.laterCall, laterStack});
  });
}

}  // namespace npusan
