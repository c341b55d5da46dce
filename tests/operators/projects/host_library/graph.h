// A miniature of the vendor's host libraries, with the names that npusan and the tests' operators use.
// This part has tensors and contexts.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ge {

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 1;
enum DataType { DT_FLOAT = 0, DT_FLOAT16 = 1, DT_INT32 = 3, DT_BOOL = 12 };
enum Format { FORMAT_ND = 2 };

struct AscendString : std::string {
  using std::string::string;
  const char* GetString() const { return c_str(); }
};

}  // namespace ge

namespace fe {

struct PlatFormInfos {
  void SetCoreNumByCoreType(const std::string& type) { cores = type == "VectorCore" ? 2 * cubes : cubes; }
  uint32_t GetCoreNum() const { return cores; }

  uint32_t cubes = 0;
  uint32_t cores = 0;
};

struct OptionalInfo {
  std::string soc_version;
};

struct OptionalInfos : OptionalInfo {
  static void Init() {}
  void SetSocVersion(const std::string& soc) { soc_version = soc; }
};

struct PlatformInfoManager {
  static PlatformInfoManager& Instance() { return *new PlatformInfoManager; }
  static inline std::string compiledFor;
  static void SetOptionalCompilationInfo(const OptionalInfo& options) { compiledFor = options.soc_version; }
  static int InitializePlatformInfo() { return 0; }
  static int GetPlatformInfos(const std::string& soc, PlatFormInfos& infos, OptionalInfos& /*options*/) {
    return infos.cubes = soc == "Ascend910B4" ? 2 : 3, 0;
  }
};

}  // namespace fe

namespace platform_ascendc {
struct PlatformAscendCManager {
  static void GetInstance(const char* /*soc*/) {}
};
}  // namespace platform_ascendc

namespace gert {

struct Shape {
  size_t GetDimNum() const { return axes.size(); }
  int64_t GetDim(size_t axis) const { return axes.at(axis); }
  void SetDimNum(size_t rank) { axes.resize(rank); }
  void AppendDim(int64_t extent) { axes.push_back(extent); }
  int64_t GetShapeSize() const {
    int64_t size = 1;
    for (const int64_t extent : axes) size *= extent;
    return size;
  }

  std::vector<int64_t> axes;
};

struct StorageShape {
  const Shape& GetStorageShape() const { return storage; }
  const Shape& GetOriginShape() const { return origin; }
  Shape& MutableStorageShape() { return storage; }
  Shape& MutableOriginShape() { return origin; }

  Shape storage;
  Shape origin;
};

struct StorageFormat {
  StorageFormat(ge::Format /*origin*/, ge::Format /*storage*/, int /*expansion*/) {}
};

enum TensorPlacement { kOnDeviceHbm, kOnHost };

struct Tensor : StorageShape {
  Tensor(StorageShape /*shape*/, StorageFormat /*format*/, TensorPlacement /*placement*/, ge::DataType of,
         void* /*data*/)
      : type(of) {}
  ge::DataType GetDataType() const { return type; }
  static ge::Format GetOriginFormat() { return ge::FORMAT_ND; }
  static ge::Format GetStorageFormat() { return ge::FORMAT_ND; }

  ge::DataType type;
};

struct ContinuousVector {
  template <class Item>
  static std::unique_ptr<ContinuousVector> Create(size_t /*capacity*/) {
    return std::make_unique<ContinuousVector>();
  }

  void* MutableData() { return sizes.data(); }

  std::vector<size_t> sizes = std::vector<size_t>(16, 0xdead);
  size_t count = 0;
};

struct TilingData {
  static std::unique_ptr<TilingData> CreateCap(size_t capacity) {
    return std::make_unique<TilingData>(TilingData{std::string(capacity, 0)});
  }
  void* GetData() { return bytes.data(); }
  size_t GetCapacity() const { return bytes.size(); }
  size_t GetDataSize() const { return size; }
  void SetDataSize(size_t used) { size = used; }

  std::string bytes;
  size_t size = 0;
};

struct RuntimeAttrs {
  const int64_t* GetInt(size_t index) const { return &numbers.at(index); }
  const float* GetFloat(size_t index) const { return &fractions.at(index); }
  const char* GetStr(size_t index) const { return words.at(index).c_str(); }

  std::map<size_t, int64_t> numbers;
  std::map<size_t, float> fractions;
  std::map<size_t, std::string> words;
  size_t count = 0;
};

struct KernelContext {
  const Tensor* GetDynamicInputTensor(size_t port, size_t place) const {
    for (size_t before = 0; before < port; ++before) place += counts[before];
    size_t end = 0;
    for (size_t through = 0; through <= port; ++through) end += counts[through];
    return place < end ? inputs[place] : nullptr;
  }
  const Tensor* GetOptionalInputTensor(size_t port) const { return GetDynamicInputTensor(port, 0); }
  const Tensor* GetInputDesc(size_t index) const { return inputs.at(index); }
  size_t GetComputeNodeOutputNum() const { return outputs; }
  const RuntimeAttrs* GetAttrs() const { return &attributes; }
  fe::PlatFormInfos* GetPlatformInfo() const { return platform; }

  std::vector<uint32_t> counts;
  std::vector<Tensor*> inputs;
  size_t outputs = 0;
  RuntimeAttrs attributes;
  fe::PlatFormInfos* platform = nullptr;
  const void* compileInfo = nullptr;
  std::map<size_t, Shape> outputShapes;
  TilingData* data = nullptr;
  ContinuousVector* workspaces = nullptr;
  uint64_t key = 0xdead;  // the real builder leaves old bytes
  uint32_t blocks = 0;
  int32_t deterministic = 0;
};

struct InferShapeContext : KernelContext {
  const Shape* GetInputShape(size_t index) const { return &inputs.at(index)->origin; }
  Shape* GetOutputShape(size_t index) { return &outputShapes[index]; }
};

struct TilingParseContext : KernelContext {
  template <class Info>
  Info* GetCompiledInfo() const {
    return static_cast<Info*>(const_cast<void*>(compileInfo));
  }
};

struct TilingContext : KernelContext {
  const StorageShape* GetInputShape(size_t index) const { return inputs.at(index); }
  template <class Info>
  const Info* GetCompileInfo() const {
    return static_cast<const Info*>(compileInfo);
  }
  TilingData* GetRawTilingData() const { return data; }
  template <class Data>
  Data* GetTilingData() const {
    return data->SetDataSize(sizeof(Data)), static_cast<Data*>(data->GetData());
  }
  size_t* GetWorkspaceSizes(size_t count) const {
    return workspaces->count = count, workspaces->sizes.data();
  }
  size_t GetWorkspaceNum() const { return workspaces->count; }
  void SetTilingKey(uint64_t chosen) { key = chosen; }
  uint64_t GetTilingKey() const { return key; }
  void SetBlockDim(uint32_t count) { blocks = count; }
  uint32_t GetBlockDim() const { return blocks; }
  int32_t GetDeterministic() const { return deterministic; }
  static void SetNeedAtomic(bool /*needed*/) {}
  static bool NeedAtomic() { return false; }
};

template <class Context>
struct ContextHolder {
  Context* GetContext() { return &context; }
  Context context;
};

template <class Context>
struct Builder {
  Builder& OpType(const char* /*type*/) { return *this; }
  Builder& OpName(const char* /*name*/) { return *this; }
  Builder& IOInstanceNum(const std::vector<uint32_t>& inputs, const std::vector<uint32_t>& outputs) {
    for (const uint32_t count : outputs) context.outputs += count;
    return context.counts = inputs, *this;
  }
  void AppendAttr(int64_t number) { context.attributes.numbers[context.attributes.count++] = number; }
  void AppendAttr(float number) { context.attributes.fractions[context.attributes.count++] = number; }
  void AppendAttr(const ge::AscendString& word) {
    context.attributes.words[context.attributes.count++] = word;
  }
  template <class Other>
  void AppendAttr(const Other& /*value*/) {
    ++context.attributes.count;
  }
  Builder& InputTensors(const std::vector<Tensor*>& tensors) { return context.inputs = tensors, *this; }
  Builder& OutputTensors(const std::vector<Tensor*>& /*tensors*/) { return *this; }
  void InputTensorDesc(size_t /*index*/, ge::DataType /*type*/, ge::Format /*origin*/,
                       ge::Format /*storage*/) {}
  void OutputTensorDesc(size_t /*index*/, ge::DataType /*type*/, ge::Format /*origin*/,
                        ge::Format /*storage*/) {}
  Builder& CompileInfo(const void* info) { return context.compileInfo = info, *this; }
  Builder& CompiledInfo(const void* info) { return CompileInfo(info); }
  Builder& CompiledJson(const char* /*json*/) { return *this; }
  Builder& PlatformInfo(fe::PlatFormInfos* platform) { return context.platform = platform, *this; }
  Builder& Deterministic(int32_t mode) { return context.deterministic = mode, *this; }
  Builder& TilingData(gert::TilingData* data) { return context.data = data, *this; }
  Builder& Workspace(ContinuousVector* workspaces) { return context.workspaces = workspaces, *this; }
  ContextHolder<Context> Build() const { return {context}; }

  Context context;
};

using OpInferShapeContextBuilder = Builder<InferShapeContext>;
using OpTilingParseContextBuilder = Builder<TilingParseContext>;
using OpTilingContextBuilder = Builder<TilingContext>;

}  // namespace gert
