#include "runtime/aclnn/operands.h"

#include <algorithm>

using namespace npusan::model;

std::vector<int64_t> npusan::model::contiguousStrides(const std::vector<int64_t>& shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = static_cast<int64_t>(static_cast<uint64_t>(strides[axis - 1]) * shape[axis - 1]);
  return strides;
}

namespace {

template <class Item>
std::vector<Item> copyOfItems(const Item* items, uint64_t count) {
  return items != nullptr ? std::vector(items, items + count) : std::vector<Item>();
}

template <class Array, class Item>
Array* createArray(const Item* items, uint64_t count) {
  return items != nullptr || count == 0 ? new Array{{items, items + count}} : nullptr;
}

template <class Operand>
aclError destroyOperand(const Operand* operand) {
  delete operand;
  return ACL_SUCCESS;
}

template <class List>
aclError destroyList(const List* list) {
  if (list == nullptr) return ACL_SUCCESS;
  for (const auto* item : list->items) delete item;
  return destroyOperand(list);
}

template <class Array>
aclError giveItemCount(const Array* array, uint64_t* count) {
  if (array == nullptr || count == nullptr) return kNullOperand;
  *count = array->items.size();
  return ACL_SUCCESS;
}

template <class Field>
aclError giveTensorField(const aclTensor* tensor, Field aclTensor::* field, Field* result) {
  if (tensor == nullptr || result == nullptr) return kNullOperand;
  *result = tensor->*field;
  return ACL_SUCCESS;
}

// The caller deletes the copy.
aclError giveAxes(const aclTensor* tensor, std::vector<int64_t> aclTensor::* field, int64_t** axes,
                  uint64_t* count) {
  if (tensor == nullptr || axes == nullptr || count == nullptr) return kNullOperand;
  *count = (tensor->*field).size();
  std::ranges::copy(tensor->*field, *axes = new int64_t[*count]);
  return ACL_SUCCESS;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType type, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storageShape,
                           uint64_t storageRank, void* data) {
  const std::vector<int64_t> view = copyOfItems(shape, rank);
  return new aclTensor{
      view,   strides != nullptr ? copyOfItems(strides, view.size()) : contiguousStrides(view),
      offset, storageShape != nullptr ? copyOfItems(storageShape, storageRank) : view,
      type,   format,
      data};
}

aclScalar* aclCreateScalar(void* value, aclDataType type) {
  return value != nullptr ? new aclScalar{type, {static_cast<const char*>(value), aclDataTypeSize(type)}}
                          : nullptr;
}

aclBoolArray* aclCreateBoolArray(const bool* items, uint64_t count) {
  return createArray<aclBoolArray>(items, count);
}
aclFloatArray* aclCreateFloatArray(const float* items, uint64_t count) {
  return createArray<aclFloatArray>(items, count);
}
aclIntArray* aclCreateIntArray(const int64_t* items, uint64_t count) {
  return createArray<aclIntArray>(items, count);
}
aclScalarList* aclCreateScalarList(const aclScalar* const* items, uint64_t count) {
  return createArray<aclScalarList>(items, count);
}
aclTensorList* aclCreateTensorList(const aclTensor* const* items, uint64_t count) {
  return createArray<aclTensorList>(items, count);
}

aclError aclDestroyTensor(const aclTensor* tensor) { return destroyOperand(tensor); }
aclError aclDestroyScalar(const aclScalar* scalar) { return destroyOperand(scalar); }
aclError aclDestroyBoolArray(const aclBoolArray* array) { return destroyOperand(array); }
aclError aclDestroyFloatArray(const aclFloatArray* array) { return destroyOperand(array); }
aclError aclDestroyIntArray(const aclIntArray* array) { return destroyOperand(array); }
aclError aclDestroyScalarList(const aclScalarList* list) { return destroyList(list); }
aclError aclDestroyTensorList(const aclTensorList* list) { return destroyList(list); }

aclError aclGetBoolArraySize(const aclBoolArray* array, uint64_t* count) {
  return giveItemCount(array, count);
}
aclError aclGetFloatArraySize(const aclFloatArray* array, uint64_t* count) {
  return giveItemCount(array, count);
}
aclError aclGetIntArraySize(const aclIntArray* array, uint64_t* count) { return giveItemCount(array, count); }
aclError aclGetScalarListSize(const aclScalarList* list, uint64_t* count) {
  return giveItemCount(list, count);
}
aclError aclGetTensorListSize(const aclTensorList* list, uint64_t* count) {
  return giveItemCount(list, count);
}

aclError aclGetDataType(const aclTensor* tensor, aclDataType* type) {
  return giveTensorField(tensor, &aclTensor::type, type);
}
aclError aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return giveTensorField(tensor, &aclTensor::format, format);
}
aclError aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return giveTensorField(tensor, &aclTensor::offset, offset);
}
aclError aclGetRawTensorAddr(const aclTensor* tensor, void** data) {
  return giveTensorField(tensor, &aclTensor::data, data);
}
aclError aclGetViewShape(const aclTensor* tensor, int64_t** axes, uint64_t* count) {
  return giveAxes(tensor, &aclTensor::shape, axes, count);
}
aclError aclGetViewStrides(const aclTensor* tensor, int64_t** axes, uint64_t* count) {
  return giveAxes(tensor, &aclTensor::strides, axes, count);
}
aclError aclGetStorageShape(const aclTensor* tensor, int64_t** axes, uint64_t* count) {
  return giveAxes(tensor, &aclTensor::storageShape, axes, count);
}

aclError aclSetRawTensorAddr(aclTensor* tensor, void* data) {
  if (tensor == nullptr) return kNullOperand;
  tensor->data = data;
  return ACL_SUCCESS;
}

}  // extern "C"
#pragma GCC visibility pop
