// Running a function that launches kernels. The vendor's task queue would hand it to another thread, in
// order.
#pragma once

#include <functional>
#include <string>

#include "npusan_torch/streams.h"

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

class OpCommand {
 public:
  OpCommand() {}
  OpCommand(const OpCommand&) = delete;
  OpCommand& operator=(const OpCommand&) = delete;

  static void RunOpApi(const std::string& name, const PROC_FUNC& launch, bool sync = false) {
    npusan::pytorch::backend().activate();
    npusan::pytorch::checkAcl(launch(), name.c_str());
    if (sync) c10_npu::getCurrentNPUStream().synchronize();
  }
  static void RunOpApiV2(const std::string& name, const PROC_FUNC& launch, bool sync = false) {
    RunOpApi(name, launch, sync);
  }

  OpCommand& Name(const std::string& name) { return name_ = name, *this; }
  OpCommand& SetCustomHandler(PROC_FUNC launch) { return launch_ = std::move(launch), *this; }
  OpCommand& Sync() { return sync_ = true, *this; }

  // These describe an operator to the graph engine, and a handler has no use for them.
  template <class... Arguments>
  OpCommand& Input(const Arguments&... /*unused*/) {
    return *this;
  }
  template <class... Arguments>
  OpCommand& Output(const Arguments&... /*unused*/) {
    return *this;
  }
  template <class... Arguments>
  OpCommand& Attr(const Arguments&... /*unused*/) {
    return *this;
  }

  void Run() {
    TORCH_CHECK_NOT_IMPLEMENTED(
        launch_, "OpCommand::Run of ", name_,
        " needs the graph engine, which npusan lacks; call the operator through aclnn");
    RunOpApi(name_, launch_, sync_);
  }

 private:
  std::string name_;
  PROC_FUNC launch_;
  bool sync_ = false;
};

}  // namespace at_npu::native
