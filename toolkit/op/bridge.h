// Between npusan-op and an operator's host code. They may be built with different forms of std::string, so
// what passes between them is encoded.
#pragma once

#include "recorder/dump/wire.h"

namespace npusan::op {

NPUSAN_ENUM(Presence, Required, Optional, List)
// How an aclnn call takes it.
NPUSAN_ENUM(Passing, Tensor, Scalar, ScalarList, Array)
// In the order of ops::AttrDataType.
NPUSAN_ENUM(AttributeType, Bool, Float, Int, String, ListBool, ListFloat, ListInt, ListListInt)

using Shape = std::vector<i64>;

// An input or an output. Entry i of every port's types and formats forms row i.
struct Port {
  std::string name;
  Presence presence = Presence::Required;
  std::vector<i32> types;
  std::vector<i32> formats;
  bool hostReadsValues = false;
  bool kernelSetsShape = false;
  bool hasInitialValue = false;
  Passing passing = Passing::Tensor;
  NPUSAN_FIELDS(name, presence, types, formats, hostReadsValues, kernelSetsShape, hasInitialValue, passing)
};

// Values are text. Commas part the items of a list, and slashes the lists of a list.
struct Attribute {
  std::string name;
  AttributeType type = AttributeType::Int;
  bool required = false;
  std::string defaultValue;
  NPUSAN_FIELDS(name, type, required, defaultValue)
};

struct TilingField {
  std::string type;
  std::string name;
  u64 count = 0;  // 0 unless it is an array
  NPUSAN_FIELDS(type, name, count)
};

// Of BEGIN_TILING_DATA_DEF, with its padding among the fields.
struct TilingStruct {
  std::string name;
  std::vector<TilingField> fields;
  NPUSAN_FIELDS(name, fields)
};

struct Definition {
  std::string type;
  std::vector<std::string> computeUnits;  // such as ascend910b
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Attribute> attributes;
  std::string kernelFile;  // without .cpp; empty if it is named after the type
  std::string entry;       // the same
  bool hasTiling = false;
  bool infersShapes = false;
  bool launchesWhenEmpty = false;
  std::vector<TilingStruct> tilingStructs;  // each after those that it holds
  std::string defaultStruct;
  NPUSAN_FIELDS(type, computeUnits, inputs, outputs, attributes, kernelFile, entry, hasTiling, infersShapes,
                launchesWhenEmpty, tilingStructs, defaultStruct)
};

struct HostTensor {
  Shape shape;
  bool inferred = false;  // the shape is only used where inference leaves the output open
  std::string values;     // if the host reads them
  NPUSAN_FIELDS(shape, inferred, values)
};

// Each port has a list of its tensors, which is empty if it is absent.
struct Call {
  std::string type;
  u32 row = 0;
  std::vector<std::vector<HostTensor>> inputs;
  std::vector<std::vector<HostTensor>> outputs;
  std::vector<std::string> attributes;
  bool deterministic = false;
  NPUSAN_FIELDS(type, row, inputs, outputs, attributes, deterministic)
};

struct Tiled {
  bool accepted = false;
  std::vector<std::vector<Shape>> outputs;
  u64 key = 0;
  u32 blocks = 0;
  u64 workspaceBytes = 0;
  bool setsInitialValues = false;  // the runtime fills the outputs that have one
  std::string data;
  NPUSAN_FIELDS(accepted, outputs, key, blocks, workspaceBytes, setsInitialValues, data)
};

constexpr u64 kTilingCapacity = u64{64} << 10U;

// An answer lasts until the next call. Exceptions of the operator's code pass through.
struct Bridge {
  // Comes first, and gives a list of Definition for the product.
  std::string_view (*describe)(const char* soc, const char* computeUnit, const char* coreType);
  // From a Call to a Tiled.
  std::string_view (*tile)(std::string_view call);
};

constexpr const char* kBridgeSymbol = "npusanBridge";

// A kernel library's `npusan_launch`.
using LaunchKernel = void (*)(u32 blocks, void* stream, void* const* tensors, void* workspace, void* tiling,
                              u64 key);

// What a kernel gets for a list: the offset of the addresses; for each tensor its rank, with a 1 above it,
// and its shape; then the addresses.
inline std::string tensorListBytes(const std::vector<Shape>& shapes, const std::vector<u64>& addresses) {
  std::vector<u64> words = {0};
  for (const Shape& shape : shapes) {
    words.push_back(u64{1} << 32U | shape.size());
    words.insert(words.end(), shape.begin(), shape.end());
  }
  words[0] = words.size() * sizeof(u64);
  words.insert(words.end(), addresses.begin(), addresses.end());
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(u64)};
}

template <class Message>
std::string encoded(const Message& message) {
  std::string bytes;
  appendField(bytes, message);
  return bytes;
}

template <class Message>
Message decoded(std::string_view bytes) {
  Message message;
  FieldReader(bytes).read(message);
  return message;
}

}  // namespace npusan::op
