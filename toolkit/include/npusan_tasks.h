// Calls with which a program chooses what npusan records, and tells it of tasks that a communication
// library runs by its own means. See docs/host.md.
#pragma once

#include "hccl/hccl_comm.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// They act on the whole process. A start while recording, or a stop while not, does nothing.
void npusanStartRecording(void);
void npusanStopRecording(void);

// The id that the vendor's profiler gives a name; all ones for a null or empty one.
uint64_t npusanNameId(const char* name);

typedef enum NpusanTaskKind {
  NPUSAN_TASK_SDMA,
  NPUSAN_TASK_RDMA,
  NPUSAN_TASK_REDUCE_INLINE,
  NPUSAN_TASK_REDUCE_TBE,
  NPUSAN_TASK_NOTIFY_RECORD,
  NPUSAN_TASK_NOTIFY_WAIT,
  NPUSAN_TASK_DPU_INLINE_WRITE,  // writes, and records the notify
  NPUSAN_TASK_DPU_WRITE_WITH_NOTIFY,
  NPUSAN_TASK_DPU_NOTIFY_WAIT,
  NPUSAN_TASK_DPU_CHANNEL_FENCE,
} NpusanTaskKind;

typedef enum NpusanLink {
  NPUSAN_LINK_ON_CHIP,
  NPUSAN_LINK_HCCS,
  NPUSAN_LINK_PCIE,
  NPUSAN_LINK_ROCE,
  NPUSAN_LINK_SIO,
  NPUSAN_LINK_HCCS_SW,
  NPUSAN_LINK_STANDARD_ROCE,
  NPUSAN_LINK_UB,
  NPUSAN_LINK_UBOE,
} NpusanLink;

#define NPUSAN_NO_RANK 0xFFFFFFFFU

// Fields that do not apply to the kind are ignored.
typedef struct NpusanTask {
  NpusanTaskKind kind;
  HcclComm comm;  // whose ranks share the notify ids; null if they are this process's own
  uint32_t remoteRank;
  NpusanLink link;
  const void* src;  // null if it is not in this process's GM
  void* dst;
  uint64_t size;
  uint64_t notifyId;
  HcclDataType dataType;
  HcclReduceOp reduceOp;
  uint32_t taskId;  // these three are for the DPU
  uint32_t aicpuTaskId;
  uint32_t dpuDeviceId;
} NpusanTask;

// Queues a task that moves no data. Its addresses are checked, and a wait holds up its stream.
aclError npusanReportTask(const NpusanTask* task, aclrtStream stream);

typedef enum NpusanCcuKind { NPUSAN_CCU_TASK, NPUSAN_CCU_WAIT_SIGNAL, NPUSAN_CCU_GROUP } NpusanCcuKind;

#define NPUSAN_CCU_CHANNELS 16U

typedef struct NpusanCcuTask {
  NpusanCcuKind kind;
  const char* name;
  HcclComm comm;  // may be null
  uint32_t taskId;
  uint32_t dieId;
  uint32_t missionId;
  uint32_t instructionId;
  uint32_t ckeId;  // these two are for a wait
  uint32_t mask;
  HcclReduceOp reduceOp;  // these four are for a group; the RESERVED values mean none
  HcclDataType inputType;
  HcclDataType outputType;
  uint64_t size;
  uint32_t channels;  // how many of the following are in use, for a wait or a group
  uint32_t channelIds[NPUSAN_CCU_CHANNELS];
  uint32_t remoteRanks[NPUSAN_CCU_CHANNELS];
} NpusanCcuTask;

aclError npusanReportCcuTask(const NpusanCcuTask* task, aclrtStream stream);

// Says which streams a fused operator's communicator uses. Ids are from aclrtStreamGetId.
aclError npusanReportMc2Communicator(HcclComm comm, uint32_t parentRank, uint32_t kfcStreamId,
                                     const uint32_t* streamIds, uint32_t streams);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
