// Kernel binaries in the runtime layer under ACL. A binary must come from npusan's bisheng.
#pragma once

#include "runtime/base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define RT_DEV_BINARY_MAGIC_ELF 0x43554245U
#define RT_DEV_BINARY_MAGIC_ELF_AIVEC 0x41415246U
#define RT_DEV_BINARY_MAGIC_ELF_AICUBE 0x41494343U

typedef enum rtFuncModeType { FUNC_MODE_NORMAL } rtFuncModeType_t;

typedef struct tagRtDevBinary {
  uint32_t magic;
  uint32_t version;
  const void* data;
  uint64_t length;
} rtDevBinary_t;

// Steers the L2 cache, which the model does not have.
typedef struct tagRtSmCtrl rtSmDesc_t;
typedef rtSmDesc_t rtL2Ctrl_t;

// Each pair of offsets is that of a pointer in the arguments, and of the data that it is to point to.
typedef struct rtHostInputInfo {
  uint32_t addrOffset;
  uint32_t dataOffset;
} rtHostInputInfo_t;

typedef struct tagRtArgsEx {
  void* args;
  rtHostInputInfo_t* hostInputInfoPtr;
  uint32_t argsSize;
  uint32_t tilingAddrOffset;
  uint32_t tilingDataOffset;
  uint16_t hostInputInfoNum;
  uint8_t hasTiling;
  uint8_t isNoNeedH2DCopy;  // the arguments are in device memory
  uint8_t reserved[4];
} rtArgsEx_t;

typedef struct tagRtTaskCfgInfo {
  uint8_t qos;
  uint8_t partId;
  uint8_t schemMode;
  bool d2dCrossFlag;
  uint32_t blockDimOffset;
  uint8_t dumpflag;
  uint8_t neverTimeout;
  uint8_t enableProfiling;
  uint8_t rev;
  uint32_t localMemorySize;
} rtTaskCfgInfo_t;

rtError_t rtDevBinaryRegister(const rtDevBinary_t* binary, void** handle);
rtError_t rtRegisterAllKernel(const rtDevBinary_t* binary, void** handle);
rtError_t rtBinaryLoadWithoutTilingKey(const void* data, uint64_t length, void** handle);
rtError_t rtDevBinaryUnRegister(void* handle);

rtError_t rtFunctionRegister(void* binary, const void* stub, const char* stubName, const void* kernelName,
                             uint32_t mode);
rtError_t rtGetFunctionByName(const char* stubName, void** stub);

rtError_t rtKernelLaunch(const void* stub, uint32_t blocks, void* arguments, uint32_t size, rtSmDesc_t* l2,
                         rtStream_t stream);
rtError_t rtKernelLaunchWithFlag(const void* stub, uint32_t blocks, rtArgsEx_t* arguments, rtSmDesc_t* l2,
                                 rtStream_t stream, uint32_t flags);
rtError_t rtKernelLaunchWithFlagV2(const void* stub, uint32_t blocks, rtArgsEx_t* arguments, rtSmDesc_t* l2,
                                   rtStream_t stream, uint32_t flags, const rtTaskCfgInfo_t* config);
rtError_t rtKernelLaunchWithHandle(void* binary, uint64_t tilingKey, uint32_t blocks, rtArgsEx_t* arguments,
                                   rtSmDesc_t* l2, rtStream_t stream, const void* description);
rtError_t rtKernelLaunchWithHandleV2(void* binary, uint64_t tilingKey, uint32_t blocks, rtArgsEx_t* arguments,
                                     rtSmDesc_t* l2, rtStream_t stream, const rtTaskCfgInfo_t* config);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
