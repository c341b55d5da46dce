// The host code and the kernels of operators that the npu_op_* functions have built.
#pragma once

#include "acl/acl_base.h"
#include "toolkit/op/bridge.h"

namespace npusan::model {

// Ends an aclnn call with that code.
struct OperatorError {
  aclError code;
  std::string reason;
  bool lacksModel = false;  // the vendor's runtime would have served the call
};

// For the current device's product. Each method throws OperatorError.
class OperatorPackage {
 public:
  explicit OperatorPackage(const op::Bridge& bridge);

  op::Definition definitionOf(std::string_view type) const;
  op::Tiled tile(const op::Call& call) const;
  // It is compiled now, unless the build or an earlier run has left it in the cache.
  op::LaunchKernel kernelFor(const op::Call& call, u64 key) const;

 private:
  const op::Bridge& bridge_;
  std::string soc_;
};

}  // namespace npusan::model
