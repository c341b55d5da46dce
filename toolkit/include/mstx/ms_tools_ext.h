// The mstx calls with which a program describes its memory pools and its phases to a tool.
#pragma once

#include "acl/acl.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define MSTX_INVALID_ID 0
#define MSTX_TOOL_INVALID_ID 0x0
#define MSTX_TOOL_MSSANITIZER_ID 0x1002

#define MSTX_MEM_PERMISSIONS_REGION_FLAGS_NONE 0x0U
#define MSTX_MEM_PERMISSIONS_REGION_FLAGS_READ 0x1U
#define MSTX_MEM_PERMISSIONS_REGION_FLAGS_WRITE 0x2U
#define MSTX_MEM_PERMISSIONS_REGION_FLAGS_SHARED 0x4U

typedef uint64_t mstxRangeId;
typedef struct mstxDomainRegistration_st* mstxDomainHandle_t;
typedef struct mstxMemHeap_st* mstxMemHeapHandle_t;
typedef struct mstxMemRegion_st* mstxMemRegionHandle_t;

#define globalDomain ((mstxDomainHandle_t)0)

typedef enum mstxMemHeapUsageType { MSTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR } mstxMemHeapUsageType;
typedef enum mstxMemType { MSTX_MEM_TYPE_VIRTUAL_ADDRESS } mstxMemType;
typedef enum mstxMemRegionRefType {
  MSTX_MEM_REGION_REF_TYPE_POINTER,
  MSTX_MEM_REGION_REF_TYPE_HANDLE,
} mstxMemRegionRefType;

typedef struct mstxMemVirtualRangeDesc_t {
  uint32_t deviceId;
  const void* ptr;
  uint64_t size;
} mstxMemVirtualRangeDesc_t;

typedef struct mstxMemHeapDesc_t {
  mstxMemHeapUsageType usage;
  mstxMemType type;
  const void* typeSpecificDesc;  // an mstxMemVirtualRangeDesc_t
} mstxMemHeapDesc_t;

typedef struct mstxMemRegionsRegisterBatch_t {
  mstxMemHeapHandle_t heap;
  mstxMemType regionType;
  size_t regionCount;
  const void* regionDescArray;                  // of mstxMemVirtualRangeDesc_t
  mstxMemRegionHandle_t* regionHandleArrayOut;  // may be null
} mstxMemRegionsRegisterBatch_t;

typedef struct mstxMemRegionRef_t {
  mstxMemRegionRefType refType;
  union {
    const void* pointer;
    mstxMemRegionHandle_t handle;
  };
} mstxMemRegionRef_t;

typedef struct mstxMemRegionsUnregisterBatch_t {
  size_t refCount;
  const mstxMemRegionRef_t* refArray;
} mstxMemRegionsUnregisterBatch_t;

typedef struct mstxMemPermissionsAssignRegionsDesc_t {
  uint32_t flags;
  mstxMemRegionRef_t region;
} mstxMemPermissionsAssignRegionsDesc_t;

typedef struct mstxMemPermissionsAssignBatch_t {
  size_t regionCount;
  const mstxMemPermissionsAssignRegionsDesc_t* regionDescArray;
} mstxMemPermissionsAssignBatch_t;

// Gives msSanitizer's id while npusan is checking the program.
void mstxGetToolId(uint64_t* id);

// All domains share one address space, so npusan does not tell them apart.
mstxDomainHandle_t mstxDomainCreateA(const char* name);
void mstxDomainDestroy(mstxDomainHandle_t domain);

// Marks and ranges are for a profiler. They order nothing, and npusan does not keep them.
void mstxMarkA(const char* message, aclrtStream stream);
mstxRangeId mstxRangeStartA(const char* message, aclrtStream stream);
void mstxRangeEnd(mstxRangeId range);
void mstxDomainMarkA(mstxDomainHandle_t domain, const char* message, aclrtStream stream);
mstxRangeId mstxDomainRangeStartA(mstxDomainHandle_t domain, const char* message, aclrtStream stream);
void mstxDomainRangeEnd(mstxDomainHandle_t domain, mstxRangeId range);

mstxMemHeapHandle_t mstxMemHeapRegister(mstxDomainHandle_t domain, const mstxMemHeapDesc_t* heap);
void mstxMemHeapUnregister(mstxDomainHandle_t domain, mstxMemHeapHandle_t heap);
void mstxMemRegionsRegister(mstxDomainHandle_t domain, const mstxMemRegionsRegisterBatch_t* batch);
void mstxMemRegionsUnregister(mstxDomainHandle_t domain, const mstxMemRegionsUnregisterBatch_t* batch);
void mstxMemPermissionsAssign(mstxDomainHandle_t domain, const mstxMemPermissionsAssignBatch_t* batch);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
