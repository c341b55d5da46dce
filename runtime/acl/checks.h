// What the vendor's runtime checks before it serves a call.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "acl/acl.h"

namespace npusan::model {

// The program has made a call that the vendor's runtime refuses. Returns `code`.
aclError refuse(const char* call, aclError code, std::string_view reason);

// While it lives, calls of ACL by this thread stand for a call of the layer under ACL, and take its name.
class CalledAs {
 public:
  explicit CalledAs(const char* name);
  CalledAs(const CalledAs&) = delete;
  CalledAs& operator=(const CalledAs&) = delete;
  ~CalledAs();
};

// A check that fails refuses the call, and returns false or null. Only the first refusal counts.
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
  aclError give(Value* result, Value value) {
    if (given(result, "the pointer for its result")) *result = value;
    return error_;
  }

 private:
  const char* name_;
  aclError error_ = ACL_SUCCESS;
};

}  // namespace npusan::model
