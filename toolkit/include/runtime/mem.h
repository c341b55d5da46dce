// Memory, in the runtime layer under ACL.
#pragma once

#include "runtime/base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef uint32_t rtMemType_t;
#define RT_MEMORY_DEFAULT 0x0U
#define RT_MEMORY_HBM 0x2U
#define RT_MEMORY_DDR 0x4U
#define RT_MEMORY_P2P_HBM 0x10U
#define RT_MEMORY_POLICY_NONE 0x0U
#define RT_MEMORY_POLICY_HUGE_PAGE_FIRST 0x400U
#define RT_MEMORY_POLICY_HUGE_PAGE_ONLY 0x800U
#define RT_MEMORY_POLICY_DEFAULT_PAGE_ONLY 0x1000U

typedef enum rtMemcpyKind_t {
  RT_MEMCPY_HOST_TO_HOST,
  RT_MEMCPY_HOST_TO_DEVICE,
  RT_MEMCPY_DEVICE_TO_HOST,
  RT_MEMCPY_DEVICE_TO_DEVICE,
  RT_MEMCPY_HOST_TO_DEVICE_EX = 6,
  RT_MEMCPY_DEFAULT = 8,
} rtMemcpyKind_t;

rtError_t rtMalloc(void** pointer, uint64_t size, rtMemType_t type, uint16_t module);
rtError_t rtFree(void* pointer);
rtError_t rtMallocHost(void** pointer, uint64_t size, uint16_t module);
rtError_t rtFreeHost(void* pointer);
rtError_t rtMemcpy(void* dst, uint64_t dstSize, const void* src, uint64_t size, rtMemcpyKind_t kind);
rtError_t rtMemcpyAsync(void* dst, uint64_t dstSize, const void* src, uint64_t size, rtMemcpyKind_t kind,
                        rtStream_t stream);
rtError_t rtMemset(void* dst, uint64_t dstSize, uint32_t value, uint64_t size);
rtError_t rtMemsetAsync(void* dst, uint64_t dstSize, uint32_t value, uint64_t size, rtStream_t stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
