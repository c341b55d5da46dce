#include "host_analyzer/checkers/pools.h"

#include "host_analyzer/checkers/bounds.h"

namespace npusan {
namespace {

// By PoolOp.
constexpr std::string_view kCalls[] = {
    "sanitizerReportMalloc",  "sanitizerReportFree",      "mstxMemHeapRegister",     "mstxMemHeapUnregister",
    "mstxMemRegionsRegister", "mstxMemRegionsUnregister", "mstxMemPermissionsAssign"};

std::string_view callOf(PoolOp op) { return kCalls[indexOf(op)]; }

FindingSite freeOf(const PoolBlock& block, std::string_view access) {
  return hostSite(access, callOf(block.madeBy == PoolOp::Malloc ? PoolOp::Free : PoolOp::DropRegion),
                  block.changedAt);
}

Finding at(const PoolBlock& block, Range bytes, Finding finding) {
  finding.space = Space::GM;
  finding.bytes = bytes;
  finding.buffer = {
      fmt::format("a pool block of {} at {:#x}", counted(block.bounds.size(), "byte"), block.bounds.begin),
      block.bounds, block.allocatedAt};
  return finding;
}

// An access belongs to the block that it starts in.
struct Trespass {
  Kind kind;
  const PoolBlock* block;
  bool forbidden = false;  // by the block's permissions

  FindingKey keyAt(StackId stack) const {
    return {kind, stack, kind == Kind::UseAfterFree ? block->changedAt : kNoStack};
  }
};

std::optional<Trespass> findTrespass(Pool& pool, Range span, Mode mode) {
  const PoolBlock* block = pool.blocks.holding(span.begin);
  if (block == nullptr) {
    return pool.heaps.holding(span.begin) != nullptr ? std::optional(Trespass{Kind::OutOfBounds, nullptr})
                                                     : std::nullopt;
  }
  if (block->freed()) return Trespass{Kind::UseAfterFree, block};
  if (span.end > block->bounds.end) return Trespass{Kind::OutOfBounds, block};
  const u64 needed =
      (mode != Mode::Write ? PoolChange::kRead : 0) | (mode != Mode::Read ? PoolChange::kWrite : 0);
  if ((needed & ~block->permissions) != 0) return Trespass{Kind::OutOfBounds, block, true};
  return std::nullopt;
}

Finding describe(const Trespass& trespass, const Buffer& buffer, Range span, Mode mode, FindingSite site) {
  site.bytes = span;
  Finding finding{trespass.kind,
                  fmt::format("{} {} {}", site.instruction, verbOf(mode), describeRange(Space::GM, span)),
                  {site}};
  const PoolBlock* block = trespass.block;
  if (block == nullptr) {
    finding.message += ", which is in a memory pool but in none of its blocks";
    return at(buffer, span, std::move(finding));
  }
  if (block->freed()) {
    finding.message += " after it was returned to its pool";
    finding.sites.push_back(freeOf(*block, "free"));
  } else if (trespass.forbidden) {
    constexpr std::string_view kAllowed[] = {"no access", "only reading", "only writing"};
    finding.message += fmt::format(", whose permissions allow {}", kAllowed[block->permissions]);
    finding.sites.push_back(hostSite("permissions", callOf(PoolOp::Protect), block->changedAt));
  } else {
    const auto [excess, phrase] =
        excessOf(span, block->bounds, fmt::format("its {}-byte pool block", block->bounds.size()));
    finding.message += ", " + phrase;
    span = excess;
  }
  return at(*block, span, std::move(finding));
}

void noteUse(Buffer& buffer, const Region& region) {
  if (!buffer.used || buffer.used->full()) return;
  const i64 base = buffer.bounds.begin;
  region.forEachRun([&](Range run) { buffer.used->assign({run.begin - base, run.end - base}, true); });
}

}  // namespace

FindingSite hostSite(std::string_view access, std::string_view call, StackId stack) {
  return {.core = "host", .access = std::string(access), .instruction = std::string(call), .stack = stack};
}

bool checkPools(const Scene& scene, const MemoryEvent& event) {
  bool clean = true;
  for (const Touch& touch : event.touches) {
    noteUse(*touch.buffer, touch.region);
    if (!touch.buffer->pool || touch.operand->role == Role::Values) continue;
    const Range span = touch.region.span();
    // A later region of an operand still belongs to the block in which the operand starts.
    const i64 start =
        std::clamp(static_cast<i64>(touch.operand->start.offset), touch.buffer->bounds.begin, span.begin);
    const std::optional<Trespass> trespass =
        findTrespass(*touch.buffer->pool, {start, span.end}, touch.mode());
    if (!trespass) continue;
    clean = false;
    if (event.actor.traits.unchecked) continue;
    scene.verdict.add(trespass->keyAt(event.actor.stack), [&] {
      Finding finding = describe(*trespass, *touch.buffer, span, touch.mode(),
                                 scene.siteOf(event.actor, nounOf(touch.mode())));
      finding.kernel = scene.kernel;
      if (finding.sites.size() > 1)
        finding.sites[0].stack = scene.verdict.stacks.concatenate(scene.launchedAt, event.actor.stack);
      return finding;
    });
  }
  return clean;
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
  if (!trespass || trespass->forbidden) return true;
  verdict.add(trespass->keyAt(site.stack), [&] { return describe(*trespass, buffer, bytes, mode, site); });
  return false;
}

void PoolChecker::apply(const PoolChange& change, StackId stack) {
  const Region region(static_cast<i64>(change.address),
                      static_cast<i64>(std::min<u64>(change.value, Region::kFar)));
  const i64 address = region.span().begin;
  Buffer* buffer = allocations_->near(address);
  const bool inside =
      buffer != nullptr && !buffer->freed && !buffer->image && buffer->bounds.contains(address);
  Pool* pool = inside ? buffer->pool.get() : nullptr;
  switch (change.op) {
    case PoolOp::Malloc:
    case PoolOp::AddHeap:
    case PoolOp::AddRegion:
      if (region.empty()) return;
      if (!inside || !buffer->bounds.contains(region.span())) {
        verdict_->add(keyOfStray(stack, buffer), [&] {
          Finding finding = describeStray(hostSite("allocate", callOf(change.op), stack), Mode::Write,
                                          Space::GM, region, buffer);
          finding.message = fmt::format("{} is given {}, which is not inside one live allocation",
                                        callOf(change.op), describeRange(Space::GM, region.span()));
          return finding;
        });
      }
      if (inside) add(*buffer, change, region.span() & buffer->bounds, stack);
      return;
    case PoolOp::Free:
    case PoolOp::DropRegion:
      // Freeing an allocation has dropped its blocks.
      if (buffer == nullptr || !buffer->freed)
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
  verdict_->add({Kind::InvalidFree, stack}, [&] {
    Finding finding{Kind::InvalidFree,
                    fmt::format("{} is given {:#x}, which {}", callOf(change.op), change.address,
                                again ? "has been freed already" : "is not the start of a reported block"),
                    {hostSite("free", callOf(change.op), stack)}};
    if (again) finding.sites.push_back(freeOf(*block, "earlier free"));
    return block != nullptr ? at(*block, block->bounds, std::move(finding)) : finding;
  });
}

void PoolChecker::reportLeaks(const Buffer& buffer, bool atExit) const {
  const auto leak = [](Range bytes, std::string_view call, StackId stack) {
    return Finding{Kind::Leak,
                   fmt::format("a block of {} from {} is never freed", counted(bytes.size(), "byte"), call),
                   {hostSite("allocate", call, stack)},
                   {},
                   Space::GM,
                   bytes};
  };
  if (atExit)
    verdict_->add({Kind::Leak, buffer.allocatedAt},
                  [&] { return leak(buffer.bounds, "aclrtMalloc", buffer.allocatedAt); });
  if (!buffer.pool) return;
  // Regions go with their heap.
  for (const auto& [begin, block] : buffer.pool->blocks) {
    if (block.madeBy != PoolOp::Malloc || block.freed()) continue;
    verdict_->add({Kind::Leak, block.allocatedAt},
                  [&] { return leak(block.bounds, callOf(block.madeBy), block.allocatedAt); });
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
    return Finding{
        Kind::UnusedMemory,
        fmt::format("nothing reads or writes {} of this {}-byte allocation, beginning with {}",
                    counted(size - used.members(), "byte"), size, describeRange(Space::GM, stretch)),
        {hostSite("allocate", "aclrtMalloc", buffer.allocatedAt)},
        {},
        Space::GM,
        stretch};
  });
}

}  // namespace npusan
