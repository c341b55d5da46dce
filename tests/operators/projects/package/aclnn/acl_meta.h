// As much of opbase's header as the tests use.
#pragma once

#include "acl/acl.h"

using aclnnStatus = int32_t;
struct aclOpExecutor;
struct aclTensor;
struct aclTensorList;

extern "C" {
aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType type, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storageShape,
                           uint64_t storageRank, void* data);
aclTensorList* aclCreateTensorList(const aclTensor* const* tensors, uint64_t count);
}
