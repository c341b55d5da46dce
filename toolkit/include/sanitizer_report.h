// msSanitizer's calls for the host, and for kernels.
#pragma once

#include "acl/acl.h"
#include "mstx/kernel_reports.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// A block that the program's own allocator has carved out of device memory, and its return.
void sanitizerReportMalloc(void* pointer, uint64_t size);
void sanitizerReportFree(void* pointer);

// ACL's calls with a file and line added. npusan has the whole stack of every call, and ignores both.
aclError sanitizerRtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy policy, const char* file,
                           int line);
aclError sanitizerRtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy, const char* file,
                                 int line);
aclError sanitizerRtFree(void* pointer, const char* file, int line);
aclError sanitizerRtMemset(void* dst, size_t dstSize, int32_t value, size_t size, const char* file, int line);
aclError sanitizerRtMemsetAsync(void* dst, size_t dstSize, int32_t value, size_t size, aclrtStream stream,
                                const char* file, int line);
aclError sanitizerRtMemcpy(void* dst, size_t dstSize, const void* src, size_t size, aclrtMemcpyKind kind,
                           const char* file, int line);
aclError sanitizerRtMemcpyAsync(void* dst, size_t dstSize, const void* src, size_t size, aclrtMemcpyKind kind,
                                aclrtStream stream, const char* file, int line);
aclError sanitizerRtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                             size_t height, aclrtMemcpyKind kind, const char* file, int line);
aclError sanitizerRtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                                  size_t height, aclrtMemcpyKind kind, aclrtStream stream, const char* file,
                                  int line);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
