// The calls of npusan_tasks.h.
#include "npusan_tasks.h"
#include "runtime/acl/call.h"
#include "runtime/hccl/group.h"

using namespace npusan;
using namespace npusan::model;

namespace {

static_assert(NPUSAN_TASK_DPU_CHANNEL_FENCE == indexOf(TaskKind::Dpu_ChannelFence) &&
              NPUSAN_LINK_UBOE == indexOf(Link::UBoE) && NPUSAN_CCU_GROUP == indexOf(CcuKind::Ccu_Group) &&
              NPUSAN_NO_RANK == kNoRank);

// For the enums that end in None.
template <class Enum>
Enum orNone(unsigned value) {
  return static_cast<Enum>(std::min(value, indexOf(Enum::None)));
}

// What was queued before a change is run first, so that a window holds the same tasks under every schedule.
void setRecording(const char* name, bool open) {
  const Call call(name, Call::Queues{});
  call->streams().runAll();
  call->recording().setOpen(open, hostStack());
}

TaskRecord describe(const NpusanTask& task, const Rank* rank, u32 device) {
  TaskRecord record = blankTask(static_cast<TaskKind>(task.kind));
  const bool onDpu = record.kind >= TaskKind::Dpu_Notify_Record;
  if (rank != nullptr) {
    record.groupName = rank->nameId();
    record.rank = rank->rank;
  }
  record.remoteRank = task.remoteRank;
  if (task.remoteRank != kNoRank && task.remoteRank != record.rank) {
    record.link = orNone<Link>(task.link);
    record.transport = onDpu                               ? Transport::ROCE
                       : record.kind == TaskKind::RDMASend ? Transport::RDMA
                                                           : Transport::SDMA;
  }
  if (record.kind <= TaskKind::Reduce_TBE || (onDpu && record.signals())) {
    record.src = std::bit_cast<u64>(task.src);
    record.dst = std::bit_cast<u64>(task.dst);
    record.size = task.size;
    record.type = orNone<DataType>(task.dataType);
  }
  if (record.reduces()) record.reduce = orNone<Reduction>(task.reduceOp);
  if (onDpu) record.dpu = {task.taskId, task.aicpuTaskId, device, task.dpuDeviceId};
  record.notify.id = task.notifyId;
  return record;
}

}  // namespace

void npusanStartRecording() { setRecording(__func__, true); }
void npusanStopRecording() { setRecording(__func__, false); }

uint64_t npusanNameId(const char* name) { return nameId(name != nullptr ? name : ""); }

aclError npusanReportTask(const NpusanTask* task, aclrtStream streamHandle) {
  Call call(__func__, Call::Queues{});
  const StreamEntry* entry = call.ownStream(streamHandle);
  if (entry == nullptr) return call.error();
  if (task == nullptr || task->kind > NPUSAN_TASK_DPU_CHANNEL_FENCE) return ACL_ERROR_INVALID_PARAM;
  const std::shared_ptr<Rank> rank = findRank(task->comm);
  if (task->comm != nullptr && !rank) return ACL_ERROR_INVALID_PARAM;
  const TaskRecord record = describe(*task, rank.get(), entry->stream->device);
  if (!record.signals() && !record.waits()) {
    return call.submit(streamHandle, [record](Stream& /*stream*/) {
      return taskThat([record](const Origin& origin) { postTask(record, origin); });
    });
  }
  const std::optional<Notify> notify = Notify::in(rank ? rank->file : Notify::ownTable(), task->notifyId);
  if (!notify) return ACL_ERROR_INVALID_PARAM;
  return call.submit(streamHandle, [record, notify](Stream& /*stream*/) { return notify->task(record); });
}

aclError npusanReportCcuTask(const NpusanCcuTask* task, aclrtStream stream) {
  Call call(__func__, Call::Queues{});
  if (task == nullptr || task->kind > NPUSAN_CCU_GROUP || task->channels > NPUSAN_CCU_CHANNELS)
    return ACL_ERROR_INVALID_PARAM;
  const std::shared_ptr<Rank> rank = findRank(task->comm);
  if (task->comm != nullptr && !rank) return ACL_ERROR_INVALID_PARAM;
  CcuTask record{.kind = static_cast<CcuKind>(task->kind),
                 .name = call->recording().intern(task->name != nullptr ? task->name : ""),
                 .groupName = rank ? rank->nameId() : nameId(""),
                 .rank = rank ? rank->rank : kNoRank,
                 .ranks = rank ? rank->ranks : 0,
                 .task = task->taskId,
                 .die = task->dieId,
                 .mission = task->missionId,
                 .instruction = task->instructionId,
                 .reduce = Reduction::None,
                 .inputType = DataType::None,
                 .outputType = DataType::None};
  if (record.kind == CcuKind::Ccu_Wait_Signal) {
    record.cke = task->ckeId;
    record.mask = task->mask;
  } else if (record.kind == CcuKind::Ccu_Group) {
    record.reduce = orNone<Reduction>(task->reduceOp);
    record.inputType = orNone<DataType>(task->inputType);
    record.outputType = orNone<DataType>(task->outputType);
    record.size = task->size;
  }
  if (record.kind != CcuKind::Ccu_Task) {
    record.channels.assign(task->channelIds, task->channelIds + task->channels);
    record.remoteRanks.assign(task->remoteRanks, task->remoteRanks + task->channels);
  }
  return call.submit(stream, [record](Stream& /*stream*/) {
    return taskThat([sent = record](const Origin& origin) mutable {
      sent.stream = origin.stream->id;
      sent.stack = origin.stack;
      Process::lock()->recording().post(Level::task, sent);
    });
  });
}

aclError npusanReportMc2Communicator(HcclComm comm, uint32_t parentRank, uint32_t kfcStreamId,
                                     const uint32_t* streamIds, uint32_t streams) {
  const Call call(__func__);
  const std::shared_ptr<Rank> rank = findRank(comm);
  if (!rank || (streamIds == nullptr && streams > 0)) return ACL_ERROR_INVALID_PARAM;
  call->recording().postAlways(Mc2Communicator{rank->nameId(),
                                               rank->rank,
                                               rank->ranks,
                                               parentRank,
                                               kfcStreamId,
                                               {streamIds, streamIds + streams},
                                               hostStack()});
  return ACL_SUCCESS;
}
