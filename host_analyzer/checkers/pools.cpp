#include "host_analyzer/checkers/pools.h"

#include "host_analyzer/findings/diagnostics/accesses.h"

namespace npusan {

std::optional<Trespass> findTrespass(Pool& pool, Range span, Mode mode) {
  using enum fault::PoolTrespass::Cause;
  const PoolBlock* block = pool.blocks.holding(span.begin);
  if (block == nullptr)
    return pool.heaps.holding(span.begin) != nullptr ? std::optional(Trespass{InNoBlock, nullptr})
                                                     : std::nullopt;
  if (block->freed()) return Trespass{Freed, block};
  if (span.end > block->bounds.end) return Trespass{Overrun, block};
  const u64 needed =
      (mode != Mode::Write ? PoolChange::kRead : 0) | (mode != Mode::Read ? PoolChange::kWrite : 0);
  if ((needed & ~block->permissions) != 0) return Trespass{Forbidden, block};
  return std::nullopt;
}

void noteUse(Buffer& buffer, const Region& region) {
  if (!buffer.used || buffer.used->full()) return;
  const i64 base = buffer.bounds.begin;
  region.forEachRun([&](Range run) { buffer.used->assign({run.begin - base, run.end - base}, true); });
}

bool checkPools(Verdict& verdict, Buffer& buffer, Range bytes, Mode mode, const FindingSite& site) {
  bytes = bytes & buffer.bounds;
  noteUse(buffer, Region(bytes.begin, bytes.size()));
  if (!buffer.pool) return true;
  // An allocator may clear or save a whole heap.
  const PoolHeap* heap = buffer.pool->heaps.holding(bytes.begin);
  if (heap != nullptr && bytes.contains(heap->bounds)) return true;
  const std::optional<Trespass> trespass = findTrespass(*buffer.pool, bytes, mode);
  // Permissions bind kernels: the host has to fill a read-only input.
  if (!trespass || trespass->cause == fault::PoolTrespass::Cause::Forbidden) return true;
  verdict.add(keyOfTrespass(site.stack, trespass->cause, trespass->block), [&] {
    return describe(fault::PoolTrespass{trespass->cause, site, mode, bytes, buffer, trespass->block});
  });
  return false;
}

void PoolChecker::apply(const PoolChange& change, StackId stack) {
  const Region region(static_cast<i64>(change.address),
                      static_cast<i64>(std::min<u64>(change.value, Region::kFar)));
  const i64 address = region.span().begin;
  Buffer* buffer = allocations_->near(address);
  const bool inside =
      buffer != nullptr && buffer->awaitsFree() && !buffer->image && buffer->bounds.contains(address);
  Pool* pool = inside ? buffer->pool.get() : nullptr;
  switch (change.op) {
    case PoolOp::Malloc:
    case PoolOp::AddHeap:
    case PoolOp::AddRegion:
      if (region.empty()) return;
      if (!inside || !buffer->bounds.contains(region.span())) {
        verdict_->add(fault::keyOfStray(stack, buffer), [&] {
          return describe(fault::BlockOutsideAllocation{change.op, stack, region.span(), buffer});
        });
      }
      if (inside) add(*buffer, change, region.span() & buffer->bounds, stack);
      return;
    case PoolOp::Free:
    case PoolOp::DropRegion:
      // Freeing an allocation has dropped its blocks.
      if (buffer == nullptr || buffer->awaitsFree())
        release(pool != nullptr ? buffer : nullptr, change, address, stack);
      return;
    case PoolOp::DropHeap:
      if (const PoolHeap* heap = pool != nullptr ? pool->heaps.holding(address) : nullptr) {
        pool->blocks.eraseMeeting(heap->bounds);
        pool->heaps.eraseMeeting(heap->bounds);
      }
      return;
    case PoolOp::Protect:
      if (PoolBlock* block = pool != nullptr ? pool->blocks.holding(address) : nullptr;
          block != nullptr && !block->freed()) {
        block->permissions = change.value & (PoolChange::kRead | PoolChange::kWrite);
        block->changedAt = stack;
      }
      return;
  }
}

void PoolChecker::add(Buffer& buffer, const PoolChange& change, Range bytes, StackId stack) {
  allocations_->watch();
  if (!buffer.pool) buffer.pool = std::make_unique<Pool>();
  Pool& pool = *buffer.pool;
  if (change.op == PoolOp::AddHeap) return pool.heaps.put({bytes});
  // sanitizerReportMalloc has no call to declare its heap, which is the whole allocation.
  if (change.op == PoolOp::Malloc && pool.heaps.empty()) pool.heaps.put({buffer.bounds});
  PoolBlock* same = pool.blocks.holding(bytes.begin);
  if (change.op == PoolOp::AddRegion && same != nullptr && !same->freed() && same->bounds == bytes) {
    ++same->holders;
  } else {
    pool.blocks.put({bytes, change.op, stack});
  }
}

void PoolChecker::release(Buffer* buffer, const PoolChange& change, i64 address, StackId stack) {
  PoolBlock* block = buffer != nullptr ? buffer->pool->blocks.holding(address) : nullptr;
  if (block != nullptr && block->bounds.begin == address && !block->freed()) {
    if (--block->holders > 0) return;
    block->changedAt = stack;
    if (buffer->pool->heaps.holding(address) != nullptr) {
      buffer->values.undefine(block->bounds, kNeverWritten);
    } else {
      buffer->pool->blocks.erase(address);  // it only carried bounds and permissions
    }
    return;
  }
  const bool again = block != nullptr && block->bounds.begin == address;
  // A region may have gone with its heap, or given way to a newer one.
  if (change.op == PoolOp::DropRegion && !again) return;
  verdict_->add({Kind::InvalidFree, stack},
                [&] { return describe(fault::InvalidPoolFree{change.op, stack, change.address, block}); });
}

void PoolChecker::reportLeaks(const Buffer& buffer, bool atExit) const {
  const auto report = [this](const fault::Leak& leak) {
    verdict_->add({Kind::Leak, leak.allocatedAt}, [&] { return describe(leak); });
  };
  if (atExit) report({buffer.bounds, buffer.allocatedAt, false});
  if (!buffer.pool) return;
  // Regions go with their heap.
  for (const auto& [begin, block] : buffer.pool->blocks) {
    if (block.madeBy == PoolOp::Malloc && !block.freed()) report({block.bounds, block.allocatedAt, true});
  }
}

void PoolChecker::reportUnused(const Buffer& buffer) const {
  // What went unchecked may have used the rest.
  if (!buffer.used || buffer.used->full() || !verdict_->complete()) return;
  verdict_->add({Kind::UnusedMemory, buffer.allocatedAt}, [&] {
    const ByteSet& used = *buffer.used;
    const i64 size = buffer.bounds.size();
    const i64 first = used.find({0, size}, false);
    const Range stretch{buffer.bounds.begin + first, buffer.bounds.begin + used.find({first, size}, true)};
    return describe(fault::UnusedMemory{buffer, size - used.members(), stretch});
  });
}

}  // namespace npusan
