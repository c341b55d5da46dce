// How a kernel describes itself to msSanitizer. npusan follows the instructions behind a barrier or a signal
// itself, so it checks a fused scope like any other code, and takes no description on trust.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus

namespace Sanitizer {

constexpr size_t MSTX_API_NAME_LENGTH = 64;

enum class InterfaceType : uint32_t {
  MSTX_SET_CROSS_SYNC,
  MSTX_WAIT_CROSS_SYNC,
  MSTX_HCCL,
  MSTX_HCCLV,
  MSTX_CROSS_CORE_BARRIER,
  MSTX_CROSS_CORE_SET_FLAG,
  MSTX_CROSS_CORE_WAIT_FLAG,
  MSTX_SIGNAL_SET,
  MSTX_SIGNAL_WAIT,
  MSTX_CROSS_NPU_BARRIER,
  MSTX_FUSE_SCOPE_START = 1000,
  MSTX_FUSE_SCOPE_END,
  MSTX_VEC_UNARY_OP = 3000,
  MSTX_VEC_BINARY_OP,
  MSTX_DATA_COPY = 4001,
  MSTX_DATA_COPY_PAD,
  MSTX_WITH_TENSOR,
};

enum class AddressSpace : int32_t { INVALID = -1, PRIVATE, GM, L1, L0A, L0B, L0C, UB, BT, FB };
enum class MaskMode : uint8_t { MASK_NORM, MASK_COUNT };
enum class CompareOp { EQ, NE, GT, GE, LT, LE };

struct MstxCrossCoreBarrier {
  uint32_t usedCoreNum, *usedCoreId;
  bool isAIVOnly, pipeBarrierAll;
};
struct MstxCrossNpuBarrier {
  uint32_t usedDeviceNum, *usedDeviceId, usedCoreNum, *usedCoreId;
  bool isAIVOnly, pipeBarrierAll;
};
struct MstxCrossCoreSetFlag {
  int32_t eventId, peerCoreId;
  bool pipeBarrierAll;
};
struct MstxCrossCoreWaitFlag {
  int32_t eventId, peerCoreId;
  bool pipeBarrierAll;
};
struct MstxSignalSet {
  uint64_t addr;
  int64_t value;
};
struct MstxSignalWait {
  uint64_t addr;
  int64_t cmpValue;
  CompareOp cmpOp;
};

struct MstxTensorDesc {
  AddressSpace space;
  uint64_t addr, size;
  uint8_t dataBits;
};
struct VectorMask {
  uint64_t mask0, mask1;
};
struct MstxVecWrapper {
  MaskMode maskMode;
  VectorMask mask;
  uint32_t reserveBufSize;
  bool useMask;
};
struct MstxVecUnaryDesc {
  MstxTensorDesc dst, src;
  MstxVecWrapper wrapper;
  uint32_t blockNum, dstBlockStride, srcBlockStride, repeatTimes, dstRepeatStride, srcRepeatStride;
  char name[MSTX_API_NAME_LENGTH];
};
struct MstxVecBinaryDesc {
  MstxTensorDesc dst, src0, src1;
  MstxVecWrapper wrapper;
  uint32_t blockNum, dstBlockStride, src0BlockStride, src1BlockStride;
  uint32_t repeatTimes, dstRepeatStride, src0RepeatStride, src1RepeatStride;
  char name[MSTX_API_NAME_LENGTH];
};
struct MstxDataCopyDesc {
  MstxTensorDesc dst, src;
  uint32_t lenBurst, nBurst, srcGap, dstGap;
  char name[MSTX_API_NAME_LENGTH];
};
struct MstxDataCopyPadDesc {
  MstxTensorDesc dst, src;
  uint32_t lenBurst, nBurst, srcGap, dstGap, leftPad, rightPad;
  char name[MSTX_API_NAME_LENGTH];
};

template <class Description>
void SanitizerReport(const Description& /*description*/) {}
inline void SanitizerFuseScopeStart() {}
inline void SanitizerFuseScopeEnd() {}

}  // namespace Sanitizer

#endif
