#include "runtime/acl/checks.h"

#include <array>

#include "runtime/process/process.h"
#include "runtime/recording/thread_data.h"

namespace npusan::model {
namespace {

// Plain data, as the program's destructors may make calls after the thread's own have run.
thread_local constinit const char* calledAs = nullptr;
thread_local constinit aclError lastError = ACL_SUCCESS;
struct LastRefusal {
  std::array<char, 512> text;
};
thread_local constinit bool refusalIsUntold = false;

}  // namespace

void reportRefusal(const char* call, i32 code, std::string_view reason) {
  auto& lastRefusal = threadData<LastRefusal>().text;
  *fmt::format_to_n(lastRefusal.data(), lastRefusal.size() - 1, "{} fails with error {}: {}", call, code,
                    reason)
       .out = '\0';
  refusalIsUntold = true;
  const Process::Locked process = Process::lock();
  if (!process->channel().connected()) return fmt::print(stderr, "npusan: {}\n", lastRefusal.data());
  process->recording().post(Level::api, RefusedCall{call, code, reason, hostStack()});
  process->channel().flush();  // the program may well crash next
}

aclError refuse(const char* call, aclError code, std::string_view reason) {
  reportRefusal(call, code, reason);
  return keepError(code);
}

// The layer under ACL keeps it, and never sees a call that ACL itself refuses.
aclError keepError(aclError code) {
  if (code >= ACL_ERROR_RT_PARAM_INVALID) lastError = code;
  return code;
}

CalledAs::CalledAs(const char* name) { calledAs = name; }
CalledAs::~CalledAs() { calledAs = nullptr; }

Checks::Checks(const char* name) : name_(calledAs != nullptr ? calledAs : name) {}

aclError Checks::refuse(aclError code, std::string_view reason) {
  // The layer under ACL has its own code for a wrong argument.
  if (calledAs != nullptr && code == ACL_ERROR_INVALID_PARAM) code = ACL_ERROR_RT_PARAM_INVALID;
  if (error_ == ACL_SUCCESS) error_ = model::refuse(name_, code, reason);
  return error_;
}

aclError Checks::giveText(const std::string& text, char* buffer, size_t length) {
  if (hasPlaceFor(buffer) &&
      require(text.size() < length, ACL_ERROR_RT_PARAM_INVALID,
              "its result needs {} characters, and the buffer has {}", text.size() + 1, length))
    std::fill(std::ranges::copy(text, buffer).out, buffer + length, '\0');
  return error_;
}

bool Checks::isDevice(i64 number) {
  return require(Process::hasDevice(number), ACL_ERROR_RT_INVALID_DEVICEID,
                 "there is no device {}, as the last is {}", number, Process::deviceCount() - 1);
}

bool Checks::isTimeLimit(int32_t milliseconds) {
  return require(milliseconds > 0 || milliseconds == -1, ACL_ERROR_RT_PARAM_INVALID,
                 "the time limit is {}, and must be positive, or -1 for none", milliseconds);
}

AclContext* Checks::context() {
  AclContext* current = currentContext();
  require(current != nullptr, ACL_ERROR_RT_CONTEXT_NULL,
          "this thread has set no device, or its device has been reset or its context destroyed");
  return current;
}

StreamEntry* Checks::stream(aclrtStream handle) {
  StreamEntry* entry = handle != nullptr ? find<StreamEntry>(handle, "the stream") : nullptr;
  AclContext* current = context();
  if (current == nullptr) return nullptr;
  return handle != nullptr ? entry : Handles<StreamEntry>::find(defaultStreamOf(*current));
}

StreamEntry* Checks::ownStream(aclrtStream handle) {
  StreamEntry* entry = stream(handle);
  if (entry == nullptr || entry->context == currentContext()) return entry;
  const u32 device = entry->context->device;
  refuse(ACL_ERROR_RT_STREAM_CONTEXT,
         device == currentDevice()
             ? "the stream belongs to another context than this thread's"
             : fmt::format("the stream belongs to device {}, and this thread is on device {}", device,
                           currentDevice()));
  return nullptr;
}

}  // namespace npusan::model

using namespace npusan::model;

const char* aclGetRecentErrMsg() {
  return std::exchange(refusalIsUntold, false) ? threadData<LastRefusal>().text.data() : nullptr;
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel /*level*/) {
  const Process::Locked process = Process::lock();
  return lastError != ACL_SUCCESS ? lastError : process->device(currentDevice()).error;
}

aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) {
  const Process::Locked process = Process::lock();
  return lastError != ACL_SUCCESS ? std::exchange(lastError, ACL_SUCCESS)
                                  : process->device(currentDevice()).takeError();
}
