// HCCL's communicators on npusan's CPU model.
#pragma once

#include "acl/acl.h"
#include "hccl/hccl_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

void HcclCommConfigInit(HcclCommConfig* config);
HcclResult HcclGetRootInfo(HcclRootInfo* root);
HcclResult HcclCommInitRootInfo(uint32_t ranks, const HcclRootInfo* root, uint32_t rank, HcclComm* comm);
HcclResult HcclCommInitRootInfoConfig(uint32_t ranks, const HcclRootInfo* root, uint32_t rank,
                                      const HcclCommConfig* config, HcclComm* comm);
HcclResult HcclCommInitClusterInfo(const char* rankTable, uint32_t rank, HcclComm* comm);
HcclResult HcclCommInitClusterInfoConfig(const char* rankTable, uint32_t rank, HcclCommConfig* config,
                                         HcclComm* comm);
HcclResult HcclCommInitAll(uint32_t ranks, int32_t* devices, HcclComm* comms);
HcclResult HcclCreateSubCommConfig(HcclComm* parent, uint32_t ranks, uint32_t* parentRanks, uint64_t id,
                                   uint32_t rank, HcclCommConfig* config, HcclComm* comm);
HcclResult HcclCommDestroy(HcclComm comm);

HcclResult HcclGetRankSize(HcclComm comm, uint32_t* ranks);
HcclResult HcclGetRankId(HcclComm comm, uint32_t* rank);
HcclResult HcclGetCommName(HcclComm comm, char* name);
HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult* error);
const char* HcclGetErrorString(HcclResult result);

// The sends and receives between these two do not wait for each other.
HcclResult HcclGroupStart(void);
HcclResult HcclGroupEnd(void);

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
