// `npusan-op package ...`, which the npu_op_* functions of CMake and the aclnn calls run.
#pragma once

#include "operators/base/text.h"

namespace npusan::op {

// calls TOOLKIT FOLDER BRIDGE_FUNCTION UNITS SOURCE... -- OPTION...: writes the aclnn calls and the bridge.
// kernels LIBRARY: builds every kernel of the package that has this host library.
// kernel LIBRARY SOC TYPE ROW KEY DETERMINISTIC -o FILE: builds one, and writes its library's path, or
// nothing if the key has no code. Throws if that fails.
void servePackage(llvm::ArrayRef<std::string> request);

}  // namespace npusan::op
