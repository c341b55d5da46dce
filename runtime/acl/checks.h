// What the vendor's runtime checks before it serves a call.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "runtime/acl/contexts.h"
#include "runtime/acl/handles.h"

namespace npusan::model {

// For a null pointer or handle that is freed or destroyed. Code that cleans up does so freely, and loses
// nothing, so it is no finding.
constexpr aclError kNothingToRelease = ACL_ERROR_INVALID_PARAM;

// Reports a call that the vendor's runtime or HCCL refuses.
void reportRefusal(const char* call, i32 code, std::string_view reason);
// The same for the runtime, which also keeps the error for the thread. Returns `code`.
aclError refuse(const char* call, aclError code, std::string_view reason);
// Keeps an error for aclrtGetLastError, and returns it.
aclError keepError(aclError code);

// While it lives, calls of ACL by this thread stand for a call of the layer under ACL, and take its name.
class CalledAs {
 public:
  explicit CalledAs(const char* name);
  CalledAs(const CalledAs&) = delete;
  CalledAs& operator=(const CalledAs&) = delete;
  ~CalledAs();
};

// A check that fails refuses the call, and returns false or null. Only the first refusal counts.
// Those that look something up need the process's lock.
class Checks {
 public:
  explicit Checks(const char* name);

  const char* name() const { return name_; }
  aclError error() const { return error_; }

  aclError refuse(aclError code, std::string_view reason);

  template <class... Facts>
  bool require(bool condition, aclError code, fmt::format_string<Facts...> reason, Facts&&... facts) {
    if (!condition) refuse(code, fmt::format(reason, std::forward<Facts>(facts)...));
    return condition;
  }

  bool given(const void* pointer, const char* what) {
    return require(pointer != nullptr, ACL_ERROR_INVALID_PARAM, "{} is null", what);
  }

  template <class Value>
  bool hasPlaceFor(Value* result) {
    return given(static_cast<const void*>(result), "the pointer for its result");
  }

  template <class Value>
  aclError give(Value* result, Value value) {
    if (hasPlaceFor(result)) *result = value;
    return error_;
  }

  // Into a buffer of `length` characters.
  aclError giveText(const std::string& text, char* buffer, size_t length);

  bool isDevice(i64 number);
  bool isTimeLimit(int32_t milliseconds);

  template <class Object>
  Object* find(const void* handle, const char* what) {
    Object* object = Handles<Object>::find(handle);
    if (given(handle, what))
      require(object != nullptr, ACL_ERROR_RT_INVALID_HANDLE, "{} has been destroyed, or never existed",
              what);
    return object;
  }

  // The current thread's.
  AclContext* context();
  // The null handle is the current context's default stream.
  StreamEntry* stream(aclrtStream handle);
  // Tasks can only be queued on a stream of the current context.
  StreamEntry* ownStream(aclrtStream handle);

 private:
  const char* name_;
  aclError error_ = ACL_SUCCESS;
};

}  // namespace npusan::model
