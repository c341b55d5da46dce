// The host's descriptions of an operator's operands. The vendor's aclnn/acl_meta.h declares their functions.
#pragma once

#include <string>
#include <vector>

#include "npusan_aclnn.h"

struct aclTensor {
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;  // these two in elements
  int64_t offset;
  std::vector<int64_t> storageShape;
  aclDataType type;
  aclFormat format;
  void* data;
};

struct aclScalar {
  aclDataType type;
  std::string bytes;
};

struct aclBoolArray {
  std::vector<uint8_t> items;
};

struct aclFloatArray {
  std::vector<float> items;
};

struct aclIntArray {
  std::vector<int64_t> items;
};

// A list owns its items.
struct aclScalarList {
  std::vector<const aclScalar*> items;
};

struct aclTensorList {
  std::vector<const aclTensor*> items;
};

namespace npusan::model {

constexpr aclError kNullOperand = 161001;
constexpr aclError kInvalidOperand = 161002;

std::vector<int64_t> contiguousStrides(const std::vector<int64_t>& shape);

}  // namespace npusan::model
