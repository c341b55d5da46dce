// Chunks about the host's threads, streams and collectives.
//
// Threads and streams are numbered from 1 in each process. A stream's task is a HostCall that queues
// it and, when it runs, a TaskBegin. Later chunks that name the stream belong to that task.
#pragma once

#include <string_view>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

// Site ids of the host's calls, outermost first.
using HostStack = std::vector<u32>;

// Each level records what those before it do. Format 1.0 has no level: it holds instructions, and
// nothing of the order of tasks.
NPUSAN_ENUM(Level, unstated, api, op, task, instruction)

constexpr u32 kNoRank = ~0U;

// A call of ACL or HCCL. A synchronous copy or a free that follows it is made by its thread.
struct HostCall {
  std::string_view call;
  u32 thread;
  u32 device;
  u32 stream;  // on which it queues a task, or 0
  HostStack stack;
  NPUSAN_RECORD(17, "host_call", call, thread, device, stream, stack)
};

// The stream starts the oldest task that it has not yet run.
struct TaskBegin {
  u32 stream;
  bool callRecorded;  // false if the task was queued before recording started
  NPUSAN_RECORD(18, "task_begin", stream, callRecorded)
};

NPUSAN_ENUM(OrderOp,
            RecordEvent,     // `object` names this one record
            AwaitEvent,      // follows the record `object`
            ForgetEvent,     // nothing will await the record `object` again
            AwaitStream,     // follows what the stream `object` has run
            AwaitThread,     // follows the thread `object`
            AwaitThreads,    // may have synchronised with any thread of the process
            TellProcesses,   // tells the holders of the shared memory `object` how far it is
            AwaitProcesses,  // may have synchronised with them
            // Orders nothing. A pair of these encloses records that took effect in the shared memory `object`
            // while no other holder's did, so that replay can take them in the same order.
            DeviceTurn,
            // A thread unlocks or locks the mutex at the address `object`. With 0 it may have done either to
            // anything, in an atomic access or a call to code that was not seen.
            Release, Acquire)

// An edge of the order among tasks. The actor is the stream, or if that is 0 the thread.
struct OrderEdge {
  OrderOp op;
  u32 thread;
  u32 stream;
  u64 object;
  u64 turn;  // from 1, among all the edges of one shared memory, in all processes
  NPUSAN_RECORD(19, "order", op, thread, stream, object, turn)
};

// The program starts or stops recording.
struct RecordingWindow {
  bool open;
  HostStack stack;
  NPUSAN_RECORD(20, "window", open, stack)
};

// GM that tasks which were not recorded have written, or may have.
struct UnrecordedWrite {
  u64 address;
  u64 size;
  NPUSAN_RECORD(21, "unrecorded_write", address, size)
};

struct PeerAccess {
  u32 device;
  u32 peer;
  bool enabled;
  HostStack stack;
  NPUSAN_RECORD(22, "peer_access", device, peer, enabled, stack)
};

// The allocation at `address` is exported, or is the image of the one exported under this key.
struct SharedMemory {
  u64 key;  // random
  u64 address;
  HostStack stack;
  NPUSAN_RECORD(23, "shared_memory", key, address, stack)
};

// The host stored into pinned memory that a queued copy reads, before it waited for the copy.
struct SourceChanged {
  std::string_view call;
  u64 address;
  u64 size;
  HostStack stack;
  std::string_view laterCall;  // before which the store came
  HostStack laterStack;
  NPUSAN_RECORD(24, "source_changed", call, address, size, stack, laterCall, laterStack)
};

// The host touched pinned memory that a queued copy writes, before it waited for anything.
struct DestinationTouched {
  std::string_view call;
  u64 address;  // that was touched
  HostStack stack;
  HostStack laterStack;
  NPUSAN_RECORD(14, "destination_touched", call, address, stack, laterStack)
};

// The id that the vendor's profiler gives a name. Bytes count as signed, as they do on x86-64.
constexpr u64 nameId(std::string_view text) {
  u32 high = 0;
  u32 low = 0;
  for (const char letter : text) {
    high = high * 29 + static_cast<int8_t>(letter);
    low = low * 131 + static_cast<int8_t>(letter);
  }
  return text.empty() ? ~u64{0} : u64{high} << 32U | low;
}

// Comes before the first use of its id, which is nameId(text), or the next free one if two names collide.
struct InternedName {
  u64 id;
  std::string_view text;
  NPUSAN_RECORD(25, "name", id, text)
};

// These are numbered as HCCL and its profiler number them, but for None.
NPUSAN_ENUM(DataType, INT8, INT16, INT32, FP16, FP32, INT64, UINT64, UINT8, UINT16, UINT32, FP64, BFP16,
            INT128, None, HIF8, FP8E4M3, FP8E5M2, FP8E8M0)
NPUSAN_ENUM(Reduction, SUM, PROD, MAX, MIN, None)
NPUSAN_ENUM(Transport, SDMA, RDMA, LOCAL, UB, ROCE, None)
NPUSAN_ENUM(Link, ON_CHIP, HCCS, PCIE, ROCE, SIO, HCCS_SW, STANDARD_ROCE, UB, UBoE, None)
NPUSAN_ENUM(Algorithm, NONE, MESH, RING, NB, HD, NHR, PIPELINE, PAIRWISE, STAR)

// A rank joins a communicator.
struct Communicator {
  u64 group;  // random, and the same on every rank
  u64 name;
  u32 rank;
  u32 ranks;
  u32 device;
  HostStack stack;
  NPUSAN_RECORD(26, "communicator", group, name, rank, ranks, device, stack)
};

NPUSAN_ENUM(CollectiveOp, Barrier, AllReduce, Reduce, Broadcast, AllGather, ReduceScatter, Scatter,
            AllGatherV, ReduceScatterV, AlltoAll, AlltoAllV, AlltoAllVC, Send, Recv)

// One rank's part in a collective, or one send or receive, as its task begins. A batch has one for each item.
struct Collective {
  std::string_view call;
  u64 name;  // such as hcom_allReduce_
  CollectiveOp op;
  u64 group;
  u32 rank;
  u32 stream;
  u64 sequence;  // from 1, among the group's collectives or among the sends from one rank to another
  u64 count;     // elements; for the V forms, all that are sent
  DataType type;
  Reduction reduce;
  u32 partner;  // the root, the other end of a send or receive, or kNoRank
  Algorithm algorithm;
  u64 src;  // the span of all that it sends
  u64 srcSize;
  u64 dst;  // and of all that it receives
  u64 dstSize;
  std::vector<u64> bytesTo;    // by rank, for AlltoAll and the V forms
  std::vector<u64> bytesFrom;  // the same
  HostStack stack;
  NPUSAN_RECORD(27, "collective", call, name, op, group, rank, stream, sequence, count, type, reduce, partner,
                algorithm, src, srcSize, dst, dstSize, bytesTo, bytesFrom, stack)
};

NPUSAN_ENUM(TaskKind, Memcpy, RDMASend, Reduce_Inline, Reduce_TBE, Notify_Record, Notify_Wait,
            Dpu_Notify_Record, Dpu_Write_With_Notify, Dpu_Notify_Wait, Dpu_ChannelFence)

// One use of a notify: its `turn`th record releases its `turn`th wait.
struct NotifyUse {
  u64 scope;  // random: a communicator's group, or stands for the process that made the notify
  u64 id;
  u64 turn;  // from 1; 0 if the task uses no notify, or waits for a record that no dump holds
  NPUSAN_FIELDS(scope, id, turn)
};

struct DpuDetail {
  u32 task;
  u32 aicpuTask;
  u32 npuDevice;
  u32 dpuDevice;
  NPUSAN_FIELDS(task, aicpuTask, npuDevice, dpuDevice)
};

// A step of a collective, an ACL notify, or a task that the program reports. A wait is recorded when
// it ends. An address of 0 is outside the process's GM: a copy to 0 is what the copy from 0 with the
// same notify receives.
struct TaskRecord {
  std::string_view call;
  TaskKind kind;
  u32 stream;
  u64 groupName;
  u32 rank;
  u32 remoteRank;
  u64 src;
  u64 dst;
  u64 size;
  NotifyUse notify;
  DataType type;
  Reduction reduce;
  Transport transport;
  Link link;
  DpuDetail dpu;
  HostStack stack;
  NPUSAN_RECORD(28, "task", call, kind, stream, groupName, rank, remoteRank, src, dst, size, notify, type,
                reduce, transport, link, dpu, stack)

  bool signals() const {
    return kind == TaskKind::Notify_Record || kind == TaskKind::Dpu_Notify_Record ||
           kind == TaskKind::Dpu_Write_With_Notify;
  }
  bool waits() const { return kind == TaskKind::Notify_Wait || kind == TaskKind::Dpu_Notify_Wait; }
  bool reduces() const { return kind == TaskKind::Reduce_Inline || kind == TaskKind::Reduce_TBE; }
};

NPUSAN_ENUM(CcuKind, Ccu_Task, Ccu_Wait_Signal, Ccu_Group)

// Work of the 950's collective communication unit. It names no memory and no notify.
struct CcuTask {
  CcuKind kind;
  u64 name;
  u32 stream;
  u64 groupName;
  u32 rank;
  u32 ranks;
  u32 task;
  u32 die;
  u32 mission;
  u32 instruction;
  u32 cke;   // of a wait
  u32 mask;  // of a wait
  Reduction reduce;
  DataType inputType;
  DataType outputType;
  u64 size;
  std::vector<u32> channels;
  std::vector<u32> remoteRanks;  // by channel
  HostStack stack;
  NPUSAN_RECORD(29, "ccu_task", kind, name, stream, groupName, rank, ranks, task, die, mission, instruction,
                cke, mask, reduce, inputType, outputType, size, channels, remoteRanks, stack)
};

// The streams on which a fused compute and communication operator runs its collectives.
struct Mc2Communicator {
  u64 groupName;
  u32 rank;
  u32 ranks;
  u32 parentRank;
  u32 kfcStream;
  std::vector<u32> streams;
  HostStack stack;
  NPUSAN_RECORD(30, "mc2_communicator", groupName, rank, ranks, parentRank, kfcStream, streams, stack)
};

// Left: whoever could end the wait has ended or destroyed its communicator, or is itself waiting.
// Idle: nothing has happened for the time allowed.
NPUSAN_ENUM(StuckCause, Left, Idle)

// The device gives up a wait for other ranks or for a notify.
struct Stuck {
  std::string_view call;
  StuckCause cause;
  u32 stream;  // 0 for the creation of a communicator
  u64 group;   // 0 for a notify
  u32 rank;
  u64 sequence;
  CollectiveOp op;
  std::vector<u32> absentRanks;
  NotifyUse notify;
  HostStack stack;
  NPUSAN_RECORD(31, "stuck", call, cause, stream, group, rank, sequence, op, absentRanks, notify, stack)
};

struct BufferChecksum {
  u64 allocation;  // its address
  u64 bytes;       // how many of its bytes the sum covers, taken in rising order
  u32 crc;
  NPUSAN_FIELDS(allocation, bytes, crc)
};

// Of the launch or collective that has just ended on this stream. Buffers are in the order of allocation.
struct Checksums {
  u32 stream;
  std::vector<BufferChecksum> inputs;
  std::vector<BufferChecksum> outputs;
  NPUSAN_RECORD(32, "checksums", stream, inputs, outputs)
};

// A call of ACL or HCCL, or a launch, that the vendor's library refuses.
struct RefusedCall {
  std::string_view call;
  i32 code;
  std::string_view reason;
  HostStack stack;
  NPUSAN_RECORD(33, "refused_call", call, code, reason, stack)
};

NPUSAN_ENUM(SignalOp,
            EventWait,       // has ended; `object` is the record that set the event
            StaleEventWait,  // the same, though a later record had been queued
            EventReset,      // clears what the record `object` has set
            NotifyOverrun)   // the stream's next task records the notify `object` while it is still set

// Notifies, and events from aclrtCreateEventWithFlag, are each one bit on the device.
struct SignalUse {
  std::string_view call;
  SignalOp op;
  u32 stream;
  u64 object;
  HostStack stack;
  NPUSAN_RECORD(34, "signal_use", call, op, stream, object, stack)
};

// A framework's tensor has lost its last owner. Later tasks of the stream on which it was allocated may get
// its memory, once the recorded streams have finished with it.
struct TensorEnd {
  u64 address;
  u32 stream;
  std::vector<u32> recordedStreams;
  HostStack stack;
  NPUSAN_RECORD(35, "tensor_end", address, stream, recordedStreams, stack)
};

// It has at least one element.
struct TensorView {
  u64 address;
  u32 elementBytes;
  std::vector<u64> shape;
  std::vector<u64> strides;  // in elements
  bool written;              // or else read
  bool continues;            // it is a further piece of the operand before it, which indices have picked
  NPUSAN_FIELDS(address, elementBytes, shape, strides, written, continues)
};

// As NpusanFlow in npusan_framework.h.
NPUSAN_ENUM(OperatorFlow, Unknown, Copy, Pointwise, Masking, Reduction, Mixing, ToHost)

// One of a framework's own operators, which the host has computed in the stream's place.
struct BuiltinOperator {
  std::string_view call;
  u32 stream;
  OperatorFlow flow;
  std::vector<TensorView> operands;
  HostStack stack;
  NPUSAN_RECORD(36, "builtin_operator", call, stream, flow, operands, stack)
};

}  // namespace npusan
