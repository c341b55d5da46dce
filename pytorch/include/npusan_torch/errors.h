// The macros for checks and logs.
#pragma once

#include <string>

#include "npusan_torch/backend.h"

#define C10_NPU_EXPORT __attribute__((visibility("default")))
#define C10_NPU_API C10_NPU_EXPORT
#define TORCH_NPU_API C10_NPU_EXPORT
#define C10_COMPILE_TIME_MAX_NPUS 32

enum class ErrCode {
  SUC,
  PARAM,
  TYPE,
  VALUE,
  PTR,
  INTERNAL,
  MEMORY,
  NOT_SUPPORT,
  NOT_FOUND,
  UNAVAIL,
  SYSCALL,
  TIMEOUT,
  PERMISSION,
  ACL = 100,
  HCCL = 200,
  GE = 300
};

#define PTA_ERROR(code) (" (error " + std::to_string(static_cast<int>(code)) + ")")
#define OPS_ERROR(code) PTA_ERROR(code)
#define DIST_ERROR(code) PTA_ERROR(code)

#define NPU_CHECK_ERROR(call, ...) ::npusan::pytorch::checkAcl((call), #call)
#define NPU_CHECK_ERROR_WITHOUT_UCE(call, ...) NPU_CHECK_ERROR(call)
#define OPS_CHECK_ERROR(call, ...) NPU_CHECK_ERROR(call)
#define NPU_CHECK_WARN(call)                                                                          \
  do {                                                                                                \
    if (const int npusanCode = (call)) TORCH_WARN(#call " failed with error code ", int{npusanCode}); \
  } while (false)
#define TORCH_NPU_WARN(...) TORCH_WARN(__VA_ARGS__)
#define TORCH_NPU_WARN_ONCE(...) TORCH_WARN_ONCE(__VA_ARGS__)

#define ASCEND_LOGE(...) aclAppLog(ACL_ERROR, __func__, __FILE__, __LINE__, __VA_ARGS__);
#define ASCEND_LOGW(...) aclAppLog(ACL_WARNING, __func__, __FILE__, __LINE__, __VA_ARGS__);
#define ASCEND_LOGI(...) aclAppLog(ACL_INFO, __func__, __FILE__, __LINE__, __VA_ARGS__);
#define ASCEND_LOGD(...) aclAppLog(ACL_DEBUG, __func__, __FILE__, __LINE__, __VA_ARGS__);

#define ASCEND_LIKELY(condition) C10_LIKELY(condition)
#define ASCEND_UNLIKELY(condition) C10_UNLIKELY(condition)
