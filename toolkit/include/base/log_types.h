// The levels and modules of the toolkit's log. The guard is the vendor's, as its copy may be included too.
#ifndef LOG_TYPES_H_
#define LOG_TYPES_H_

#define DLOG_DEBUG 0x0
#define DLOG_INFO 0x1
#define DLOG_WARN 0x2
#define DLOG_ERROR 0x3
#define DLOG_NULL 0x4
#define DEBUG_LOG_MASK 0x10000U
#define RUN_LOG_MASK 0x1000000U
#define MSG_LENGTH 1024

enum {
  SLOG = 0,
  HCCL = 3,
  RUNTIME = 7,
  PROFILING = 31,
  APP = 33,
  AICPU = 36,
  FE = 39,
  GE = 45,
  ASCENDCL = 48,
  TBE = 57,
  OP = 63,
  ASCENDCKERNEL = 69
};

#endif
