// The toolkit's log. npusan keeps no log files: lines go to stderr, or to stdout if
// ASCEND_SLOG_PRINT_TO_STDOUT is 1. ASCEND_GLOBAL_LOG_LEVEL sets the level.
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "base/log_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

int32_t dlog_getlevel(int32_t module, int32_t* eventsEnabled);
int32_t dlog_setlevel(int32_t module, int32_t level, int32_t eventsEnabled);
int32_t CheckLogLevel(int32_t module, int32_t level);
void DlogRecord(int32_t module, int32_t level, const char* format, ...);
void DlogVaList(int32_t module, int32_t level, const char* format, va_list arguments);
void DlogFlush(void);

#define Dlog(module, level, format, ...)                                                \
  (CheckLogLevel(module, level) == 1                                                    \
       ? DlogRecord(module, level, "[%s:%d]" format, __FILE__, __LINE__, ##__VA_ARGS__) \
       : (void)0)
#define dlog_debug(module, ...) Dlog(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) Dlog(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) Dlog(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) Dlog(module, DLOG_ERROR, __VA_ARGS__)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
