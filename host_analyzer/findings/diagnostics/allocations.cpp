#include "host_analyzer/findings/diagnostics/allocations.h"

#include "host_analyzer/findings/diagnostics/accesses.h"
#include "host_analyzer/findings/diagnostics/phrases.h"

namespace npusan::fault {
namespace {

std::string_view callOf(PoolOp op) {
  constexpr std::string_view kCalls[] = {"sanitizerReportMalloc",   "sanitizerReportFree",
                                         "mstxMemHeapRegister",     "mstxMemHeapUnregister",
                                         "mstxMemRegionsRegister",  "mstxMemRegionsUnregister",
                                         "mstxMemPermissionsAssign"};
  static_assert(std::size(kCalls) == kEnumSize<PoolOp>);
  return kCalls[indexOf(op)];
}

FindingSite freeOf(const PoolBlock& block, std::string_view access) {
  return hostSite(access, callOf(block.madeBy == PoolOp::Malloc ? PoolOp::Free : PoolOp::DropRegion),
                  block.changedAt);
}

Finding inBlock(const PoolBlock& block, Range bytes, Finding finding) {
  finding.space = Space::GM;
  finding.bytes = bytes;
  finding.buffer = {
      fmt::format("a pool block of {} at {:#x}", counted(block.bounds.size(), "byte"), block.bounds.begin),
      block.bounds, block.allocatedAt};
  return finding;
}

}  // namespace

Finding describe(const InvalidFree& fault) {
  const char* call = fault.free.pinned ? "aclrtFreeHost" : "aclrtFree";
  Finding finding{fault.kKind,
                  fmt::format("{} is given {:#x}, which ", call, fault.free.address),
                  {hostSite("free", call, fault.stack)}};
  const MemoryObject* holder = fault.holder;
  if (holder == nullptr) {
    finding.message += fault.free.pinned ? "aclrtMallocHost did not return" : "aclrtMalloc did not return";
    return finding;
  }
  finding.message += holder->freed ? "has been freed already"
                                   : fmt::format("is {} into an allocation",
                                                 counted(fault.free.address - holder->bounds.begin, "byte"));
  if (holder->freed) finding.sites.push_back(hostSite("earlier free", call, holder->freedAt));
  return at(*holder, holder->bounds, std::move(finding));
}

Finding describe(const Leak& fault) {
  const std::string_view call = fault.inPool ? callOf(PoolOp::Malloc) : "aclrtMalloc";
  return {.kind = fault.kKind,
          .message =
              fmt::format("a block of {} from {} is never freed", counted(fault.bytes.size(), "byte"), call),
          .sites = {hostSite("allocate", call, fault.allocatedAt)},
          .space = Space::GM,
          .bytes = fault.bytes};
}

Finding describe(const UnusedMemory& fault) {
  return {.kind = fault.kKind,
          .message = fmt::format("nothing reads or writes {} of this {}-byte allocation, beginning with {}",
                                 counted(fault.unusedBytes, "byte"), fault.allocation.bounds.size(),
                                 describeRange(Space::GM, fault.firstStretch)),
          .sites = {hostSite("allocate", "aclrtMalloc", fault.allocation.allocatedAt)},
          .space = Space::GM,
          .bytes = fault.firstStretch};
}

FindingKey keyOfTrespass(StackId stack, PoolTrespass::Cause cause, const PoolBlock* block) {
  if (cause == PoolTrespass::Cause::Freed) return {Kind::UseAfterFree, stack, block->changedAt};
  return {Kind::OutOfBounds, stack};
}

Finding describe(const PoolTrespass& fault) {
  const PoolBlock* block = fault.block;
  Finding finding{keyOfTrespass(fault.site.stack, fault.cause, block).kind,
                  describeAccess(fault.site, fault.mode, Space::GM, fault.bytes),
                  {fault.site}};
  finding.sites.front().bytes = fault.bytes;
  Range bytes = fault.bytes;
  switch (fault.cause) {
    case PoolTrespass::Cause::InNoBlock:
      finding.message += ", which is in a memory pool but in none of its blocks";
      return at(fault.allocation, bytes, std::move(finding));
    case PoolTrespass::Cause::Freed:
      finding.message += " after it was returned to its pool";
      finding.sites.push_back(freeOf(*block, "free"));
      break;
    case PoolTrespass::Cause::Forbidden: {
      constexpr std::string_view kAllowed[] = {"no access", "only reading", "only writing"};
      finding.message += fmt::format(", whose permissions allow {}", kAllowed[block->permissions]);
      finding.sites.push_back(hostSite("permissions", callOf(PoolOp::Protect), block->changedAt));
      break;
    }
    case PoolTrespass::Cause::Overrun: {
      const auto [excess, phrase] =
          excessOf(bytes, block->bounds, fmt::format("its {}-byte pool block", block->bounds.size()));
      finding.message += ", " + phrase;
      bytes = excess;
    }
  }
  return inBlock(*block, bytes, std::move(finding));
}

Finding describe(const BlockOutsideAllocation& fault) {
  Finding finding = describe(StrayAccess{hostSite("allocate", callOf(fault.op), fault.stack), Mode::Write,
                                         Space::GM, fault.bytes, fault.nearest});
  finding.message = fmt::format("{} is given {}, which is not inside one live allocation", callOf(fault.op),
                                describeRange(Space::GM, fault.bytes));
  return finding;
}

Finding describe(const InvalidPoolFree& fault) {
  const PoolBlock* block = fault.holder;
  const bool again = block != nullptr && block->bounds.begin == static_cast<i64>(fault.address);
  Finding finding{fault.kKind,
                  fmt::format("{} is given {:#x}, which {}", callOf(fault.op), fault.address,
                              again ? "has been freed already" : "is not the start of a reported block"),
                  {hostSite("free", callOf(fault.op), fault.stack)}};
  if (again) finding.sites.push_back(freeOf(*block, "earlier free"));
  return block != nullptr ? inBlock(*block, block->bounds, std::move(finding)) : finding;
}

}  // namespace npusan::fault
