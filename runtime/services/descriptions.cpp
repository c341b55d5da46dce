// Element types, and the host's descriptions of buffers. None of them touches a device.
#include <bit>

#include "acl/acl_base.h"
#include "emulator/numbers/elements.h"

struct aclDataBuffer {
  void* data;
  size_t size;
};

float aclFloat16ToFloat(aclFloat16 value) { return std::bit_cast<npusan::model::Half>(value); }
aclFloat16 aclFloatToFloat16(float value) {
  return std::bit_cast<aclFloat16>(static_cast<npusan::model::Half>(value));
}

size_t aclDataTypeSize(aclDataType type) {
  switch (type) {
    case ACL_DT_UNDEFINED:
    case ACL_STRING: return 0;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16: return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_UINT32:
    case ACL_COMPLEX32: return 4;
    case ACL_DOUBLE:
    case ACL_INT64:
    case ACL_UINT64:
    case ACL_COMPLEX64: return 8;
    case ACL_COMPLEX128: return 16;
    default: return 1;
  }
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) { return new aclDataBuffer{data, size}; }
void* aclGetDataBufferAddr(const aclDataBuffer* buffer) { return buffer != nullptr ? buffer->data : nullptr; }
size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer) { return buffer != nullptr ? buffer->size : 0; }

aclError aclUpdateDataBuffer(aclDataBuffer* buffer, void* data, size_t size) {
  if (buffer == nullptr) return ACL_ERROR_INVALID_PARAM;
  *buffer = {data, size};
  return ACL_SUCCESS;
}

aclError aclDestroyDataBuffer(const aclDataBuffer* buffer) {
  if (buffer == nullptr) return ACL_ERROR_INVALID_PARAM;
  delete buffer;
  return ACL_SUCCESS;
}
