// The toolkit's log, with one level for all modules, and its error manager, whose reports go to the log too.
#include <algorithm>
#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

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
namespace error_message {
int32_t RegisterFormatErrorMessage(const char* json, size_t size);
int32_t ReportInnerErrMsg(const char* file, const char* function, uint32_t line, const char* code,
                          const char* format, ...);
int32_t ReportUserDefinedErrMsg(const char* code, const char* format, ...);
int32_t ReportPredefinedErrMsg(const char* code);
int32_t ReportPredefinedErrMsg(const char* code, const std::vector<const char*>& keys,
                               const std::vector<const char*>& values);
}  // namespace error_message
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

// Not for each thread: a library that is opened late has little room for that.
std::mutex logMutex;
char lastLogText[1024];

std::string placeInSource(const char* file, uint32_t line, const char* function) {
  return "[" + std::string(file) + ":" + std::to_string(line) + "] " + function + ": ";
}

void writeLogLine(int32_t level, const std::string& place, const char* format, va_list arguments) {
  constexpr const char* kLevels[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
  if (CheckLogLevel(0, level) != 1 || format == nullptr) return;
  const std::scoped_lock lock(logMutex);
  vsnprintf(lastLogText, sizeof lastLogText, format, arguments);
  fprintf(logFile(), "[%s] %s%s%s", kLevels[level], place.c_str(), lastLogText,
          std::string_view(lastLogText).ends_with('\n') ? "" : "\n");
}

// Most of the vendor's macros log an error and then report it. Once is enough.
bool wasJustLogged(const char* text) {
  const std::scoped_lock lock(logMutex);
  return std::strstr(lastLogText, text) != nullptr;
}

int32_t reportError(const std::string& place, const char* format, va_list arguments) {
  if (CheckLogLevel(0, ACL_ERROR) != 1 || format == nullptr) return 0;
  char text[sizeof lastLogText];
  vsnprintf(text, sizeof text, format, arguments);
  if (!wasJustLogged(text)) DlogRecord(0, ACL_ERROR, "%s%s", place.c_str(), text);
  return 0;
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
  writeLogLine(level, placeInSource(file, line, function), format, arguments);
  va_end(arguments);
}

namespace error_message {

// A report is written as its code and its values, so the wordings are not kept.
int32_t RegisterFormatErrorMessage(const char* /*json*/, size_t /*size*/) { return 0; }

int32_t ReportInnerErrMsg(const char* file, const char* function, uint32_t line, const char* /*code*/,
                          const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int32_t result = reportError(placeInSource(file, line, function), format, arguments);
  va_end(arguments);
  return result;
}

int32_t ReportUserDefinedErrMsg(const char* code, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int32_t result = reportError(std::string(code) + ": ", format, arguments);
  va_end(arguments);
  return result;
}

int32_t ReportPredefinedErrMsg(const char* code) { return ReportPredefinedErrMsg(code, {}, {}); }

int32_t ReportPredefinedErrMsg(const char* code, const std::vector<const char*>& keys,
                               const std::vector<const char*>& values) {
  if (keys.size() != values.size()) return -1;
  if (!values.empty() && std::ranges::all_of(values, wasJustLogged)) return 0;
  std::string text = code;
  for (size_t i = 0; i < keys.size(); ++i)
    text.append(i == 0 ? ": " : ", ").append(keys[i]).append(" = ").append(values[i]);
  DlogRecord(0, ACL_ERROR, "%s", text.c_str());
  return 0;
}

}  // namespace error_message
