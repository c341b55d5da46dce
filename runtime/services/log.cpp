// The toolkit's log, with one level for all modules.
#include <fmt/format.h>

#include <atomic>
#include <cstdarg>
#include <cstdio>

#include "acl/acl_base.h"
#include "runtime/recording/settings.h"

// The modules' names are short and global, so the header that has them stays out of the runtime.
#pragma GCC visibility push(default)
extern "C" {
int32_t dlog_getlevel(int32_t module, int32_t* eventsEnabled);
int32_t dlog_setlevel(int32_t module, int32_t level, int32_t eventsEnabled);
int32_t CheckLogLevel(int32_t module, int32_t level);
void DlogRecord(int32_t module, int32_t level, const char* format, ...);
void DlogVaList(int32_t module, int32_t level, const char* format, va_list arguments);
void DlogFlush();
}
#pragma GCC visibility pop

using namespace npusan::model;

namespace {

std::atomic<int32_t>& logLevel() {
  static std::atomic<int32_t> level = [] {
    const std::string_view chosen = setting("ASCEND_GLOBAL_LOG_LEVEL");
    return chosen.size() == 1 ? chosen.front() - '0' : ACL_ERROR;
  }();
  return level;
}

FILE* logFile() { return setting("ASCEND_SLOG_PRINT_TO_STDOUT") == "1" ? stdout : stderr; }

void writeLogLine(int32_t level, const std::string& place, const char* format, va_list arguments) {
  constexpr const char* kLevels[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
  if (CheckLogLevel(0, level) != 1 || format == nullptr) return;
  char text[1024];
  vsnprintf(text, sizeof text, format, arguments);
  fprintf(logFile(), "[%s] %s%s%s", kLevels[level], place.c_str(), text,
          std::string_view(text).ends_with('\n') ? "" : "\n");
}

}  // namespace

int32_t dlog_getlevel(int32_t /*module*/, int32_t* eventsEnabled) {
  if (eventsEnabled != nullptr) *eventsEnabled = 0;
  return logLevel();
}

int32_t dlog_setlevel(int32_t /*module*/, int32_t level, int32_t /*eventsEnabled*/) {
  logLevel() = level;
  return 0;
}

int32_t CheckLogLevel(int32_t /*module*/, int32_t level) {
  return level >= ACL_DEBUG && level <= ACL_ERROR && level >= logLevel() ? 1 : 0;
}

void DlogVaList(int32_t /*module*/, int32_t level, const char* format, va_list arguments) {
  writeLogLine(level, "", format, arguments);
}

void DlogRecord(int32_t module, int32_t level, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  DlogVaList(module, level, format, arguments);
  va_end(arguments);
}

void DlogFlush() { fflush(logFile()); }

void aclAppLog(aclLogLevel level, const char* function, const char* file, uint32_t line, const char* format,
               ...) {
  if (function == nullptr || file == nullptr) return;
  va_list arguments;
  va_start(arguments, format);
  writeLogLine(level, fmt::format("[{}:{}] {}: ", file, line, function), format, arguments);
  va_end(arguments);
}
