// What the aclnn calls that npu_op_code_gen writes ask of npusan's runtime. They are built as C++11 too.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"

struct aclBoolArray;
struct aclFloatArray;
struct aclIntArray;
struct aclOpExecutor;
struct aclScalar;
struct aclScalarList;
struct aclTensor;
struct aclTensorList;

// An input, an attribute or an output.
struct npusanOperand {
  enum Kind { Tensor, TensorList, Scalar, ScalarList, Bools, Floats, Integers, Bool, Double, Integer, Text };

  Kind kind;
  const void* value;  // null if it is left out
};

extern "C" {
#pragma GCC visibility push(default)

// `bridge` leads to the package's host code. The operands are the OpDef's inputs, attributes and outputs.
int32_t npusanPrepareOperator(const char* call, const void* bridge, const char* type,
                              const npusanOperand* operands, uint64_t count, uint64_t* workspaceSize,
                              aclOpExecutor** executor);
int32_t npusanRunOperator(const char* call, void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                          aclrtStream stream);

#pragma GCC visibility pop
}
