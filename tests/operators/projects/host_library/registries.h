// The miniature's definitions of operators, their functions and their tiling data.
#pragma once

#include <functional>

#include "graph.h"

namespace gert {

struct OpImplRegistry {
  struct OpImplFunctionsV2 {
    OpImplFunctionsV2& Tiling(ge::graphStatus (*function)(TilingContext*)) {
      return tiling = function, *this;
    }
    OpImplFunctionsV2& InferShape(ge::graphStatus (*function)(InferShapeContext*)) {
      return infer_shape = function, *this;
    }
    template <class Info>
    OpImplFunctionsV2& TilingParse(ge::graphStatus (*function)(TilingParseContext*)) {
      tiling_parse = reinterpret_cast<ge::graphStatus (*)(KernelContext*)>(function);
      compile_info_creator = []() -> void* { return new Info; };
      return *this;
    }
    static bool IsInputDataDependency(size_t /*input*/) { return false; }
    static bool IsTilingInputDataDependency(size_t /*input*/) { return false; }

    ge::graphStatus (*tiling)(TilingContext*) = nullptr;
    ge::graphStatus (*infer_shape)(InferShapeContext*) = nullptr;
    ge::graphStatus (*tiling_parse)(KernelContext*) = nullptr;
    void* (*compile_info_creator)() = nullptr;
  };

  static OpImplRegistry& GetInstance() {
    static OpImplRegistry registry;
    return registry;
  }
  const OpImplFunctionsV2* GetOpImpl(const char* type) { return &functions[type]; }

  std::map<std::string, OpImplFunctionsV2> functions;
};

}  // namespace gert

#define IMPL_OP_OPTILING(type) \
  static auto tilingOf##type = gert::OpImplRegistry::GetInstance().functions[#type]
#define IMPL_OP_INFERSHAPE(type) \
  static auto shapesOf##type = gert::OpImplRegistry::GetInstance().functions[#type]

namespace ops {

enum Option { OPTIONAL = 1, REQUIRED, DYNAMIC };
enum class InitValueType { INIT_VALUE_DEFAULT };

struct OpParamDef {
  OpParamDef& ParamType(Option chosen) { return option = chosen, *this; }
  OpParamDef& DataType(const std::vector<ge::DataType>& list) { return types = list, *this; }
  OpParamDef& Format(const std::vector<ge::Format>& list) { return formats = list, *this; }
  OpParamDef& Follow(const char* input) { return followed = input, *this; }
  ge::AscendString& GetParamName() { return name; }
  Option GetParamType() const { return option; }
  std::vector<ge::DataType>& GetDataTypes() { return types; }
  std::vector<ge::Format>& GetFormats() { return formats; }
  static ge::AscendString GetValueDepend() { return ""; }
  static bool IsScalar() { return false; }
  static bool IsScalarList() { return false; }
  static bool IsOutputShapeDependOnCompute() { return false; }
  static InitValueType GetInitValueType() { return InitValueType::INIT_VALUE_DEFAULT; }
  static std::vector<int> GetInitValueList() { return {}; }

  ge::AscendString name;
  Option option = REQUIRED;
  std::vector<ge::DataType> types;
  std::vector<ge::Format> formats;
  ge::AscendString followed;
};

struct OpAttrDef {
  OpAttrDef& AttrType(Option chosen) { return option = chosen, *this; }
  void Int(int64_t number) { type = "int", value = std::to_string(number).c_str(); }
  void Float(float number) { type = "float", value = std::to_string(number).c_str(); }
  void String(const char* word) { type = "str", value = word; }
  ge::AscendString& GetName() { return name; }
  ge::AscendString& GetCfgDataType() { return type; }
  ge::AscendString& GetAttrDefaultVal(const char* /*brackets*/) { return value; }
  bool IsRequired() const { return option == REQUIRED; }

  ge::AscendString name;
  ge::AscendString type;
  ge::AscendString value;
  Option option = REQUIRED;
};

struct OpAICoreConfig {
  static std::map<ge::AscendString, ge::AscendString> GetCfgInfo() { return {}; }
};

struct OpAICoreDef {
  OpAICoreDef& SetTiling(ge::graphStatus (*function)(gert::TilingContext*)) {
    return tiling = function, *this;
  }
  auto GetTiling() const { return tiling; }
  void AddConfig(const char* unit) { configs[unit]; }
  auto& GetAICoreConfigs() { return configs; }
  static bool GetZeroEleOutputLaunchFlag() { return false; }

  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  std::map<ge::AscendString, OpAICoreConfig> configs;
};

struct OpDef {
  enum class PortStat { IN, OUT };

  explicit OpDef(const char* /*type*/) {}
  OpParamDef& Input(const char* name) { return ports[0].emplace_back(OpParamDef{name}); }
  OpParamDef& Output(const char* name) { return ports[1].emplace_back(OpParamDef{name}); }
  OpAttrDef& Attr(const char* name) { return attributes.emplace_back(OpAttrDef{name}); }
  void SetInferShape(ge::graphStatus (*function)(gert::InferShapeContext*)) { inferShape = function; }
  OpAICoreDef& AICore() { return core; }
  auto GetInferShape() const { return inferShape; }
  auto& GetAttrs() { return attributes; }
  auto GetMergeInputsOutputs(const OpAICoreConfig& /*config*/) const { return ports; }
  auto GetFollowShapeMap() const {
    std::map<ge::AscendString, std::vector<std::pair<ge::AscendString, PortStat>>> followers;
    for (const OpParamDef& output : ports[1]) {
      if (!output.followed.empty()) followers[output.followed].emplace_back(output.name, PortStat::OUT);
    }
    return followers;
  }

  std::vector<std::vector<OpParamDef>> ports{2};
  std::vector<OpAttrDef> attributes;
  OpAICoreDef core;
  ge::graphStatus (*inferShape)(gert::InferShapeContext*) = nullptr;
};

struct OpDefFactory {
  static std::map<ge::AscendString, OpDef>& all() {
    static std::map<ge::AscendString, OpDef> definitions;
    return definitions;
  }
  static OpDef OpDefCreate(const char* type) { return all().at(type); }
  static std::vector<ge::AscendString> GetAllOp() {
    std::vector<ge::AscendString> types;
    for (const auto& entry : all()) types.push_back(entry.first);
    return types;
  }
};

}  // namespace ops

#define OP_ADD(type) static const auto added##type = ops::OpDefFactory::all().emplace(#type, type(#type))

namespace optiling {

struct FieldInfo {
  const char* dtype_;
  const char* name_;
  const char* classType_ = "0";
  size_t arrSize_ = 0;
  const char* structType_ = nullptr;
};

struct TilingDef {
  std::vector<FieldInfo> GetFieldInfo() const { return fields; }
  const char* GetTilingClassName() const { return name; }
  size_t GetDataSize() const { return bytes.size(); }
  void SaveToBuffer(void* buffer, size_t capacity) const { bytes.copy(static_cast<char*>(buffer), capacity); }
  size_t add(FieldInfo field, size_t size) {
    const size_t offset = (bytes.size() + size - 1) / size * size;
    fields.push_back(field);
    return bytes.resize(offset + size), offset;
  }

  const char* name;
  std::vector<FieldInfo> fields;
  std::string bytes;
};

struct CTilingDataClassFactoryImpl {
  using Classes = std::map<const char*, std::shared_ptr<TilingDef> (*)()>;
  static CTilingDataClassFactoryImpl& GetInstance() {
    static CTilingDataClassFactoryImpl factory;
    return factory;
  }

  std::unique_ptr<Classes> instance_ = std::make_unique<Classes>();
};

}  // namespace optiling

#define BEGIN_TILING_DATA_DEF(type) \
  struct type : TilingDef {         \
    type() { name = #type; }
#define TILING_DATA_FIELD_DEF(type, field)               \
  size_t field##At = add({#type, #field}, sizeof(type)); \
  void set_##field(type value) { std::memcpy(&bytes[field##At], &value, sizeof value); }
#define END_TILING_DATA_DEF }
#define REGISTER_TILING_DATA_CLASS(op, type)                                                        \
  static const auto registered##op = CTilingDataClassFactoryImpl::GetInstance().instance_->emplace( \
      #op, []() -> std::shared_ptr<TilingDef> { return std::make_shared<type>(); });
