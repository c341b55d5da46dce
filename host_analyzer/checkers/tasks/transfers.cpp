#include "host_analyzer/checkers/tasks/transfers.h"

#include "host_analyzer/checkers/bounds.h"
#include "host_analyzer/checkers/pools.h"
#include "recorder/dump/element_sizes.h"

namespace npusan {

using Parts = std::vector<InitChecker::Undefined>;

Transfers::End Transfers::touchGm(const std::shared_ptr<TaskRun>& task, u64 address, u64 size, Mode mode,
                                  AtomicMode atomic) {
  if (address == 0) return {};
  const Range bytes = rangeAt(address, size);
  const FindingSite site = hostSite(nounOf(mode), task->call, task->stack);
  Buffer* buffer = memory_->gm.near(bytes.begin);
  bool whole = buffer != nullptr && !buffer->freed && buffer->bounds.contains(bytes);
  if (!whole) {
    job_->verdict.add(keyOfStray(site.stack, buffer), [&] {
      return describeStray(site, mode, Space::GM, Region(bytes.begin, bytes.size()), buffer);
    });
  } else if (!checkPools(job_->verdict, *buffer, bytes, mode, site) && mode == Mode::Read) {
    whole = false;
  }
  if (buffer == nullptr || buffer->freed || !buffer->bounds.meets(bytes)) return {};
  races_->access(task, *buffer, bytes & buffer->bounds, mode, atomic);
  return {buffer, bytes & buffer->bounds, whole};
}

void Transfers::touchPinned(const std::shared_ptr<TaskRun>& task, u64 address, u64 size, Mode mode) {
  const Range bytes = rangeAt(address, size);
  Buffer* buffer = address != 0 ? memory_->pinned.near(bytes.begin) : nullptr;
  if (buffer == nullptr || !buffer->bounds.contains(bytes.begin)) return;
  if (!buffer->freed) races_->access(task, *buffer, bytes & buffer->bounds, mode);
  if (!buffer->freed && buffer->bounds.contains(bytes)) return;
  const FindingKey key = keyOfStray(task->stack, buffer);
  job_->verdict.add(key, [&] {
    Finding finding{key.kind,
                    fmt::format("{} {} {}", task->call, verbOf(mode), describeBytes(*buffer, bytes)),
                    {hostSite(nounOf(mode), task->call, task->stack)}};
    if (buffer->freed) finding.sites.push_back(hostSite("free", "aclrtFreeHost", buffer->freedAt));
    finding.message += buffer->freed ? " after it was freed"
                                     : ", " + excessOf(bytes, buffer->bounds, "its allocation").second;
    return about(*buffer, bytes, std::move(finding));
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
  const bool carries = src.whole && !job_->ledger.racingReads.contains(stack);
  if (carries && transfer.dst == 0)
    init_->checkDownload(*src.buffer, src.bytes, hostSite("read", transfer.call, stack));
  fill(dst, carries && dst.whole ? init_->undefinedParts(*src.buffer, src.bytes, nullptr) : Parts(), false);
}

// A rank's source is judged as a whole, because a piece of it may be all padding.
void Transfers::check(const Collective& collective, StackId stack) {
  const Range source = rangeAt(collective.src, collective.srcSize);
  const Buffer* buffer = source.empty() ? nullptr : memory_->gm.near(source.begin);
  const bool inBounds = buffer != nullptr && !buffer->freed && buffer->bounds.contains(source);
  if (inBounds && init_->checkSource(*buffer, source, hostSite("read", collective.call, stack))) {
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
      return Finding{Kind::Misaligned,
                     fmt::format("{} {} GM at {:#x}, which is not a multiple of {}", collective.call,
                                 verbOf(mode), address, element),
                     {hostSite(nounOf(mode), collective.call, stack)},
                     {},
                     Space::GM,
                     rangeAt(address, element)};
    });
  }
}

void Transfers::check(const TaskRecord& record, StackId stack) {
  if (record.size == 0) return;
  const std::shared_ptr<TaskRun> task = order_->start(record.stream, record.call, stack);
  const bool ofCollective = !record.signals() && record.notify.scope != 0;
  const FindingSite reader = hostSite("first read", record.call, stack);
  const End src = touchGm(task, record.src, record.size, Mode::Read);
  Parts undefined;
  if (src.whole &&
      (ofCollective ? !excused_.contains(record.stream)
                    : init_->checkSource(*src.buffer, src.bytes, hostSite("read", record.call, stack))))
    undefined = init_->undefinedParts(*src.buffer, src.bytes, &reader);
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
  const bool keepsOld =
      record.reduces() && dst.whole &&
      (ofCollective || init_->checkSource(*dst.buffer, dst.bytes, hostSite("atomic", record.call, stack)));
  fill(dst, undefined, keepsOld);
}

void Transfers::report(const SourceChanged& change, StackId stack, StackId laterStack) {
  const Range bytes = rangeAt(change.address, change.size);
  const Buffer* buffer = memory_->pinned.near(bytes.begin);
  if (buffer == nullptr) return;
  job_->verdict.add({Kind::Race, stack, laterStack}, [&] {
    return about(
        *buffer, bytes,
        {.kind = Kind::Race,
         .message = fmt::format("{} reads {}, which the host changes before it has waited for the copy",
                                change.call, describeBytes(*buffer, bytes)),
         .sites = {hostSite("read", change.call, stack),
                   hostSite("next call after the write", change.laterCall, laterStack)},
         .fix = "wait for the stream before changing the source, or give each copy a source of its own"});
  });
}

}  // namespace npusan
