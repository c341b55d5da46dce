#include "host_analyzer/findings/kinds.h"

#include <algorithm>

namespace npusan {
namespace {

constexpr KindInfo kKindTable[] = {
    {Kind::OutOfBounds, "out-of-bounds", Tool::memcheck, Severity::error, "An access leaves its buffer",
     "An instruction or host copy touches bytes outside the GM allocation, the on-chip buffer or "
     "the tensor that it starts in.",
     "Check the length of the last tile and the unit of each operand: lengths and gaps are often "
     "in 32-byte blocks, and a vector repeat covers 256 bytes.",
     "// gm holds 128 bytes, which is 4 blocks\n"
     "copy_gm_to_ubuf(ub, gm, 0, 1, 8, 0, 0);  // fix: 4"},
    {Kind::Misaligned, "misaligned", Tool::memcheck, Severity::error, "An address is off its alignment",
     "An operand starts at an address that is not a multiple of what the instruction needs. For "
     "most UB operands that is 32 bytes.",
     "Round offsets and tile sizes up to the alignment that the message names.",
     "copy_gm_to_ubuf(ub + 4, gm, 0, 1, 8, 0, 0);  // fix: ub + 8, as 8 floats are 32 bytes"},
    {Kind::InvalidOperand, "invalid-operand", Tool::memcheck, Severity::error,
     "An instruction cannot run as written",
     "A field is out of range, operands overlap in a way that the instruction forbids, or the "
     "instruction does not exist on this core or chip.",
     "The message names the rule. Split an operation that is too large, or move it to the core "
     "that has the instruction.",
     "pipe_barrier(PIPE_S);  // fix: PIPE_ALL"},
    {Kind::UseAfterFree, "use-after-free", Tool::memcheck, Severity::error, "GM is used after it was freed",
     "A kernel, copy or collective touches an allocation that aclrtFree has released, or that is "
     "freed without waiting for it.",
     "Free the allocation after its last use, and synchronise the stream first.",
     "aclrtFree(gm);  // fix: move it after the launch and aclrtSynchronizeStream\n"
     "kernel<<<1, nullptr, stream>>>(gm);"},
    {Kind::InvalidFree, "invalid-free", Tool::memcheck, Severity::error, "aclrtFree is given a bad pointer",
     "The pointer has been freed already, points into an allocation, or did not come from "
     "aclrtMalloc.",
     "Free each pointer once, as aclrtMalloc returned it.",
     "aclrtFree(gm);\n"
     "aclrtFree(gm);  // fix: remove"},
    {Kind::Race, "race", Tool::racecheck, Severity::error, "Two accesses conflict and nothing orders them",
     "Two pipes or cores touch the same bytes, at least one writes, and no flag, barrier or "
     "cross-core signal orders them. Pipes run on their own, so program order is not enough. The "
     "result may be right in one run and wrong in the next.",
     "Add the flag pair or barrier that the finding names. Between cores, signal after the access "
     "and on its pipe, or give each core bytes of its own.",
     "copy_gm_to_ubuf(ub, gm, 0, 1, 8, 0, 0);\n"
     "// fix: set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0); wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);\n"
     "vadd(ub, ub, ub, 1, 1, 1, 1, 8, 8, 8);"},
    {Kind::CacheHazard, "cache-hazard", Tool::racecheck, Severity::error,
     "The data cache loses or hides a value",
     "Scalar accesses to GM go through a per-core cache of 64-byte lines that nothing keeps "
     "coherent. Two cores write one line, a store is not written back before another reader "
     "needs it, or a load may hit a stale line.",
     "Give each core whole lines. Use dcci after a store that others read, and before a load of "
     "what others wrote.",
     "gm[get_block_idx()] = 1;  // fix: gm[16 * get_block_idx()], one line of floats each"},
    {Kind::UninitializedRead, "uninitialized-read", Tool::initcheck, Severity::error,
     "Bytes are used before anything wrote them",
     "Undefined bytes reach a scalar load, an address or the host. Until then they are only carried "
     "along, lane by lane, so padding that is computed and dropped is no finding. --strict-init reports "
     "every read.",
     "Fill or load the buffer first. On-chip buffers are undefined at the start of every kernel, "
     "and so is fresh GM.",
     "// fix: vector_dup(sum, 0.0f, 1, 1, 1, 8, 8); pipe_barrier(PIPE_V);\n"
     "vadd(sum, sum, x, 1, 1, 1, 1, 8, 8, 8);"},
    {Kind::Deadlock, "deadlock", Tool::synccheck, Severity::error, "A wait that nothing can release",
     "A pipe or core waits for a flag, signal or value that never comes. The launch is abandoned, "
     "so what follows the wait is not checked.",
     "Match every wait with one set of the same pipes and id, on every path. Look at the first and "
     "last iteration, and at cores that return early.",
     "// fix: set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);\n"
     "wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);"},
    {Kind::FlagMisuse, "flag-misuse", Tool::synccheck, Severity::error,
     "A flag or cross-core counter is misused",
     "A flag is left set at the end of the kernel, is set twice with no wait between, or joins "
     "pipes that have no flag; or a cross-core counter can pass 15. On the host, a notify can be "
     "recorded again before its wait, or an event reset before one.",
     "Consume each set with one wait before setting the flag again and before the kernel returns.",
     "set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);\n"
     "// fix: wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);"},
    {Kind::StateLeak, "state-leak", Tool::memcheck, Severity::warning, "A special register is not restored",
     "The kernel ends with the vector mask, mask mode, atomic mode or a fixpipe register changed, "
     "and the next kernel on that core inherits it. What a library sets for its own work is not reported.",
     "Restore the default before the kernel returns. The finding points at the last setter.",
     "set_vector_mask(0, 0xFF);\n"
     "// fix: set_vector_mask(-1, -1);"},
    {Kind::Leak, "leak", Tool::memcheck, Severity::error, "An allocation is never freed",
     "GM from aclrtMalloc is still allocated when the program ends. Reported with --leak-check.",
     "Call aclrtFree after the last use.",
     "aclrtMalloc(&gm, 256, ACL_MEM_MALLOC_HUGE_FIRST);\n"
     "// fix: aclrtFree(gm);"},
    {Kind::UnusedMemory, "unused-memory", Tool::memcheck, Severity::warning, "Allocated GM is never used",
     "An allocation has bytes that the program never uses. Reported with --check-unused-memory.",
     "Allocate what the kernels need, or look for a tile or block that was skipped.",
     "// the kernel uses 256 bytes\n"
     "aclrtMalloc(&gm, 4096, ACL_MEM_MALLOC_HUGE_FIRST);  // fix: 256"},
    {Kind::RedundantSync, "redundant-sync", Tool::synccheck, Severity::note,
     "A barrier or flag pair orders nothing",
     "Replaying the run without this barrier or flag pair gives no new finding, so it only costs "
     "time. Reported with --redundant-sync.",
     "Remove one at a time and check again: two may each be redundant only because of the other, "
     "and other inputs may take a path that needs it.",
     "vector_dup(a, 0.0f, 1, 1, 1, 8, 8);\n"
     "pipe_barrier(PIPE_V);  // fix: remove, as a and b do not overlap\n"
     "vector_dup(b, 1.0f, 1, 1, 1, 8, 8);"},
    {Kind::CollectiveMismatch, "collective-mismatch", Tool::synccheck, Severity::error,
     "Ranks disagree on a collective",
     "The ranks of a communicator, or the two ends of a send, differ in the call, count, type, "
     "operator or root.",
     "Make the same calls in the same order on every rank. Look for a count or a branch that "
     "depends on the rank or on its data.",
     "HcclBroadcast(gm, 64, HCCL_DATA_TYPE_FP32, rank, comm, stream);  // fix: one root for all"},
    {Kind::ApiMisuse, "api-misuse", Tool::memcheck, Severity::error, "The runtime or HCCL refuses a call",
     "A host call or a launch returns an error on a device, and does nothing. Common causes are a thread "
     "that has "
     "set no device, a stream of another device, a copy longer than its destination, and a launch of 0 or "
     "more than 65535 blocks.",
     "The message names the rule and the error code. Check what each call returns: a launch returns nothing, "
     "so "
     "ask aclrtGetLastError after it.",
     "std::thread([&] {\n"
     "  // fix: aclrtSetDevice(0);\n"
     "  kernel<<<1, nullptr, stream>>>(gm);\n"
     "}).join();"},
    {Kind::Trap, "trap", Tool::memcheck, Severity::error, "A kernel fails an assertion or traps",
     "A core reaches a failed assert or a trap(). The launch ends there with an exception, so what "
     "follows is not checked.",
     "The kernel's output has the condition that failed. Check the tiling and the arguments that it "
     "depends on.",
     "// launched on 2 blocks\n"
     "assert(get_block_num() == 1);  // fix: launch 1"},
    {Kind::TilingFault, "tiling-fault", Tool::memcheck, Severity::error, "An operator's host code fails",
     "Under `npusan op`, the tiling function or the shape inference crashes, divides by zero or does not "
     "return. Or it accepts a case, and then asks for no blocks or for a tiling key that the kernel lacks.",
     "Handle the case, or refuse it by returning GRAPH_FAILED.",
     "uint32_t blocks = count / 64;  // fix: (count + 63) / 64\n"
     "tiling->perBlock = count / blocks;"},
};

static_assert(std::size(kKindTable) == kEnumSize<Kind> &&
                  std::ranges::all_of(kKindTable,
                                      [](const KindInfo& row) {
                                        return &row == &kKindTable[indexOf(row.kind)];
                                      }),
              "kKindTable needs one row for each Kind, in the same order");

}  // namespace

const KindInfo& infoOf(Kind kind) { return kKindTable[indexOf(kind)]; }

std::vector<Kind> allKinds() {
  std::vector<Kind> kinds(kEnumSize<Kind>);
  std::ranges::transform(kKindTable, kinds.begin(), &KindInfo::kind);
  return kinds;
}

}  // namespace npusan
