#include "host_analyzer/findings/rules.h"

namespace npusan {
namespace {

constexpr RuleInfo kRuleTable[] = {
    {Kind::OutOfBounds,
     "aclrtMalloc rounds a size up to 32 bytes, and adds 32 more except on the 950. A copy that reads only "
     "into that padding is a warning, and gets undefined bytes. A scalar load or a write there is an error.",
     "// gm holds 20 bytes\n"
     "copy_gm_to_ubuf(ub, gm, 0, 1, 1, 0, 0);  // fix: copy_gm_to_ubuf_align_b32 of 20 bytes"},
    {Kind::OutOfBounds,
     "A core's stack has 32 KiB, unless an option of the compiler or of aclInit raises that.",
     "float table[12000];  // fix: keep it in UB"},
    {Kind::OutOfBounds,
     "The 950 keeps the top 8 KiB of its UB from kernels, unless options of the compiler free them.",
     "pipe.InitBuffer(all, 256 * 1024);  // fix: 248 * 1024"},
    {Kind::CacheHazard, "A kernel built with --cce-no-dcache-flush drops its cache when it ends.",
     "gm[0] = 1;\n"
     "// fix: dcci(gm, SINGLE_CACHE_LINE);"},
    {Kind::UninitializedRead,
     "A kernel's variable or member that was never set is reported when it decides a branch or an address, "
     "is an "
     "instruction's operand, or is stored to a buffer.",
     "bool biased;  // fix: = false\n"
     "if (bias != nullptr) biased = true;\n"
     "if (biased) vadds(ub, ub, 1.0f, 1, 1, 1, 8, 8);"},
    {Kind::UninitializedRead,
     "So is the result of an integer division by zero. One that is not used is no finding.",
     "gm[0] = start % tiles;  // fix: tiles == 0 ? 0 : start % tiles"},
    {Kind::UninitializedRead,
     "A pad value or a scale register holds whatever an earlier kernel left, until this one sets it.",
     "// fix: set_mov_pad_val(0);\n"
     "copy_gm_to_ubuf_align_b32(ub, gm, 0, 1, 12, 0, 5, 0, 0);"},
    {Kind::UninitializedRead,
     "A queue's buffer is undefined each time that AllocTensor returns it. Using what an earlier tile left "
     "there is "
     "a warning.",
     "tile = queue.AllocTensor<float>();\n"
     "DataCopy(tile, x, 24);\n"
     "Add(sum, sum, tile, 64);  // fix: 24"},
    {Kind::Race,
     "An event from aclrtCreateEventWithFlag stays set until it is reset, so a wait for a later record "
     "orders nothing.",
     "aclrtCreateEventWithFlag(&event, ACL_EVENT_SYNC);  // fix: aclrtCreateEventExWithFlag\n"
     "// in a loop\n"
     "aclrtRecordEvent(event, producer);\n"
     "aclrtStreamWaitEvent(consumer, event);"},
    {Kind::FlagMisuse, "A reset of an event must follow every wait for it, or that wait may never end.",
     "aclrtStreamWaitEvent(first, event);\n"
     "aclrtStreamWaitEvent(second, event);\n"
     "aclrtResetEvent(event, first);  // fix: remove, and use aclrtCreateEventExWithFlag"},
    {Kind::FlagMisuse, "A notify is one bit, so two records with no wait between them release only one wait.",
     "// in a loop\n"
     "aclrtRecordNotify(made, producer);\n"
     "aclrtWaitAndResetNotify(made, consumer, 0);\n"
     "// fix: aclrtRecordNotify(taken, consumer); aclrtWaitAndResetNotify(taken, producer, 0);"},
    {Kind::OutOfBounds, "Peer access opens one direction: from the current device to the memory of the peer.",
     "// gm is on device 0\n"
     "aclrtSetDevice(1);\n"
     "// fix: aclrtDeviceEnablePeerAccess(0, 0);\n"
     "kernel<<<1, nullptr, nullptr>>>(gm);"},
    {Kind::UseAfterFree, "The last reset of a device frees its memory, unless another context is left.",
     "aclrtResetDevice(0);  // fix: remove, or allocate gm again\n"
     "aclrtSetDevice(0);\n"
     "kernel<<<1, nullptr, nullptr>>>(gm);"},
    {Kind::Race, "The scalar unit does not wait for the register that a reduction or a merge fills.",
     "vcadd(ub, ub, 1, 1, 1, 8, true);\n"
     "// fix: set_flag(PIPE_V, PIPE_S, EVENT_ID0); wait_flag(PIPE_V, PIPE_S, EVENT_ID0);\n"
     "int64_t sum = get_acc_val();"},
    {Kind::Race, "The host must wait for a queued copy before it uses the copy's pinned destination.",
     "aclrtMemcpyAsync(host, size, gm, size, ACL_MEMCPY_DEVICE_TO_HOST, stream);\n"
     "// fix: aclrtSynchronizeStream(stream);\n"
     "float first = host[0];"},
    {Kind::CacheHazard, "Tasks that nothing orders must not share a line that one writes with scalar stores.",
     "mark<<<1, nullptr, first>>>(gm);\n"
     "mark<<<1, nullptr, second>>>(gm + 15);  // fix: gm + 16"},
    {Kind::Deadlock,
     "With the unit flag on, the fixpipe waits until a mad has marked its part of L0C as full, and a mad "
     "until the fixpipe has marked it as empty. Only the value 3 marks.",
     "mad(c, a, b, 16, 16, 16, 2, false, false, true);  // fix: 3\n"
     "copy_matrix_cc_to_gm(gm, c, 0, 16, 16, 32, 16, 3, NoQuant, 0, false, false);"},
    {Kind::Deadlock,
     "Two kernels that wait for all their blocks, can run at the same time and do not fit on the chip "
     "together may each get some of the cores. That is a warning.",
     "__global__ __mix__(0, 1) void meet() { SyncAll(); }  // fix: __schedmode__(1)\n"
     "meet<<<40, nullptr, first>>>();\n"
     "meet<<<40, nullptr, second>>>();"},
    {Kind::OutOfBounds,
     "A PTO tile has the size that its type gives it, and an access is held to the tile that its pointer "
     "came from.",
     "Tile<TileType::Vec, float, 1, 32> row;\n"
     "row.SetValue(32, 1.0f);  // fix: 31"},
    {Kind::OutOfBounds,
     "A slice is held to the tensor that it was cut from, even if it starts before that tensor.",
     "// fix: if (slot < 0) continue;\n"
     "DataCopy(values[slot * 64], row, 64);"},
    {Kind::OutOfBounds, "A view ends where its buffer ends, whatever length it was given.",
     "pipe.InitBuffer(sums, 16 * sizeof(float));  // fix: 24\n"
     "Duplicate(sums.Get<float>(24), 0.0f, 24);"},
    {Kind::OutOfBounds,
     "InitBuffer rounds each buffer up to 32 bytes, and all must fit their memory or pool.",
     "pipe.InitBuffer(queue, 5, 192 * 1024 / 5);  // fix: / 32 * 32"},
    {Kind::InvalidOperand,
     "A count or stride wraps when C++ converts it to a field of 8 or 16 bits. It is reported if that "
     "changes what the instruction touches.",
     "vector_dup(ub, 0.0f, 256, 1, 1, 8, 8);  // fix: two calls of 128 repeats"},
    {Kind::InvalidOperand,
     "DataCopy rounds its count down to whole 32-byte blocks, and Compare to whole 256-byte repeats.",
     "DataCopy(tile, floats, 20);  // fix: 24, or DataCopyPad"},
    {Kind::InvalidOperand,
     "Most high-level calls need a destination that overlaps no source, and scratch space that overlaps "
     "neither.",
     "Silu(x, x, 64);  // fix: Silu(y, x, 64)"},
    {Kind::InvalidOperand,
     "Cast, Compare and Select do nothing in a mode that the data type does not have. LoadData can "
     "transpose only elements of 16 bits.",
     "Cast(integers, floats, RoundMode::CAST_NONE, 64);  // fix: CAST_RINT"},
    {Kind::InvalidOperand,
     "Select uses the last 8 KiB of UB as scratch space, and a high-level call the UB above the TPipe's "
     "buffers. What they overwrite must not be read.",
     "// kept lies just above the buffers\n"
     "Tanh(y, x, 64);  // fix: Tanh(y, x, scratch, 64)\n"
     "Add(y, y, kept, 64);"},
    {Kind::Race, "A queue orders only the pipes of its own direction.",
     "TQue<TPosition::VECOUT, 1> queue;  // fix: VECIN, as a copy from GM fills it"},
    {Kind::UninitializedRead, "A GlobalTensor has no size until SetGlobalBuffer is given a count.",
     "ends.SetGlobalBuffer(gm);  // fix: (gm, 64)\n"
     "count = ends.GetSize();"},
    {Kind::FlagMisuse,
     "Each pair of pipes has eight event ids. A call that needs a ninth gets one that is in use.",
     "id = pipe.AllocEventID<HardEvent::MTE2_V>();  // in a loop\n"
     "// fix: pipe.ReleaseEventID<HardEvent::MTE2_V>(id) after the wait"},
};

}  // namespace

std::span<const RuleInfo> furtherRules() { return kRuleTable; }

}  // namespace npusan
