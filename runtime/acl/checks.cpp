#include "runtime/acl/checks.h"

#include <string>

namespace npusan::model {
namespace {

thread_local constinit const char* calledAs = nullptr;
thread_local std::string untoldRefusal;

}  // namespace

aclError refuse(const char* call, aclError code, std::string_view reason) {
  untoldRefusal = fmt::format("{} failed: {}", call, reason);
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

}  // namespace npusan::model

const char* aclGetRecentErrMsg() {
  thread_local std::string told;
  told = std::exchange(npusan::model::untoldRefusal, {});
  return told.empty() ? nullptr : told.c_str();
}
