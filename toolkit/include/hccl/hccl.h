// HCCL's collectives on npusan's CPU model. Counts and displacements are in elements, and arrays of
// them are of uint64_t.
#pragma once

#include "hccl/hccl_comm.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

HcclResult HcclAllReduce(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp op,
                         HcclComm comm, aclrtStream stream);
HcclResult HcclReduce(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp op, uint32_t root,
                      HcclComm comm, aclrtStream stream);
HcclResult HcclBroadcast(void* buffer, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclAllGather(void* src, void* dst, uint64_t count, HcclDataType type, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclAllGatherV(void* src, uint64_t count, void* dst, const void* dstCounts, const void* dstOffsets,
                          HcclDataType type, HcclComm comm, aclrtStream stream);
HcclResult HcclReduceScatter(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp op,
                             HcclComm comm, aclrtStream stream);
HcclResult HcclReduceScatterV(void* src, const void* srcCounts, const void* srcOffsets, void* dst,
                              uint64_t count, HcclDataType type, HcclReduceOp op, HcclComm comm,
                              aclrtStream stream);
HcclResult HcclScatter(void* src, void* dst, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                       aclrtStream stream);
HcclResult HcclAlltoAll(const void* src, uint64_t srcCount, HcclDataType srcType, const void* dst,
                        uint64_t dstCount, HcclDataType dstType, HcclComm comm, aclrtStream stream);
HcclResult HcclAlltoAllV(const void* src, const void* srcCounts, const void* srcOffsets, HcclDataType srcType,
                         const void* dst, const void* dstCounts, const void* dstOffsets, HcclDataType dstType,
                         HcclComm comm, aclrtStream stream);
HcclResult HcclAlltoAllVC(const void* src, const void* countMatrix, HcclDataType srcType, const void* dst,
                          HcclDataType dstType, HcclComm comm, aclrtStream stream);

HcclResult HcclSend(void* src, uint64_t count, HcclDataType type, uint32_t to, HcclComm comm,
                    aclrtStream stream);
HcclResult HcclRecv(void* dst, uint64_t count, HcclDataType type, uint32_t from, HcclComm comm,
                    aclrtStream stream);
HcclResult HcclBatchSendRecv(HcclSendRecvItem* items, uint32_t count, HcclComm comm, aclrtStream stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
