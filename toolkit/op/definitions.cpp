// OpDef shows its contents only to the vendor's generators, so this is compiled with -fno-access-control.
#include "toolkit/op/definitions.h"

#include <algorithm>

#include "base/asc/tilingdata_base_impl.h"
#include "register/op_def_factory.h"

namespace npusan::op {
namespace {

std::string textOf(const ge::AscendString& text) {
  return text.GetString() != nullptr ? text.GetString() : "";
}

Passing passingOf(ops::OpParamDef& parameter) {
  if (parameter.IsScalar()) return Passing::Scalar;
  if (parameter.IsScalarList()) return Passing::ScalarList;
  return textOf(parameter.GetValueDepend()).empty() ? Passing::Tensor : Passing::Array;
}

Port portOf(ops::OpParamDef& parameter) {
  const ops::Option option = parameter.GetParamType();
  return {textOf(parameter.GetParamName()),
          option == ops::DYNAMIC    ? Presence::List
          : option == ops::REQUIRED ? Presence::Required
                                    : Presence::Optional,
          {parameter.GetDataTypes().begin(), parameter.GetDataTypes().end()},
          {parameter.GetFormats().begin(), parameter.GetFormats().end()},
          !textOf(parameter.GetValueDepend()).empty(),
          parameter.IsOutputShapeDependOnCompute(),
          parameter.GetInitValueType() != ops::InitValueType::INIT_VALUE_DEFAULT ||
              !parameter.GetInitValueList().empty(),
          passingOf(parameter)};
}

Attribute attributeOf(ops::OpAttrDef& attribute) {
  constexpr std::string_view kTypes[] = {"bool",     "float",     "int",     "str",
                                         "listBool", "listFloat", "listInt", "listListInt"};
  const auto type =
      static_cast<AttributeType>(std::ranges::find(kTypes, textOf(attribute.GetCfgDataType())) - kTypes);
  std::string value = textOf(attribute.GetAttrDefaultVal("[]"));
  if (type > AttributeType::String) {
    for (size_t at = 0; (at = value.find("],[", at)) != value.npos;) value.replace(at, 3, "/");
    std::erase_if(value, [](char letter) { return letter == '[' || letter == ']'; });
  }
  return {textOf(attribute.GetName()), type, attribute.IsRequired(), value};
}

std::shared_ptr<optiling::TilingDef> tilingClassOf(const std::string& name) {
  const auto& classes = *optiling::CTilingDataClassFactoryImpl::GetInstance().instance_;
  const auto found = classes.find(name.c_str());
  return found != classes.end() ? found->second() : nullptr;
}

// A nested struct is registered as NAMEOp. Those of Ascend C's tiling API are the library's to define.
void addStruct(const optiling::TilingDef& tiling, std::vector<TilingStruct>& structs) {
  TilingStruct added{tiling.GetTilingClassName()};
  if (std::ranges::count(structs, added.name, &TilingStruct::name) > 0) return;
  for (const optiling::FieldInfo& field : tiling.GetFieldInfo()) {
    const std::string_view kind = field.classType_;
    if (kind == "2") {
      if (const auto nested = tilingClassOf(std::string(field.structType_) + "Op"))
        addStruct(*nested, structs);
      added.fields.push_back({field.structType_, field.name_});
    } else {
      added.fields.push_back({field.dtype_, field.name_, kind == "1" ? field.arrSize_ : 0});
    }
  }
  structs.push_back(std::move(added));
}

// A key's own class is registered as TYPE_KEY.
void addTilingStructs(Definition& definition) {
  const std::string prefix = definition.type + "_";
  for (const auto& [name, create] : *optiling::CTilingDataClassFactoryImpl::GetInstance().instance_) {
    const bool isDefault = name == definition.type;
    if (!isDefault && !std::string_view(name).starts_with(prefix)) continue;
    addStruct(*create(), definition.tilingStructs);
    if (isDefault) definition.defaultStruct = create()->GetTilingClassName();
  }
}

void addPorts(Definition& definition, ops::OpDef& source, ops::OpAICoreConfig& config) {
  std::vector<std::vector<ops::OpParamDef>> ports = source.GetMergeInputsOutputs(config);
  for (ops::OpParamDef& input : ports[0]) definition.inputs.push_back(portOf(input));
  for (ops::OpParamDef& output : ports[1]) definition.outputs.push_back(portOf(output));
  for (const auto& [key, value] : config.GetCfgInfo()) {
    if (textOf(key) == "opFile.value") definition.kernelFile = textOf(value);
    if (textOf(key) == "opInterface.value") definition.entry = textOf(value);
  }
}

std::map<size_t, size_t> followedInputs(const Definition& definition, ops::OpDef& source) {
  const auto placeIn = [](const std::vector<Port>& ports, const ge::AscendString& name) -> size_t {
    return std::ranges::find(ports, textOf(name), &Port::name) - ports.begin();
  };
  std::map<size_t, size_t> followed;
  for (const auto& [input, followers] : source.GetFollowShapeMap()) {
    for (const auto& [name, side] : followers) {
      if (side != ops::OpDef::PortStat::IN && placeIn(definition.inputs, input) < definition.inputs.size())
        followed[placeIn(definition.outputs, name)] = placeIn(definition.inputs, input);
    }
  }
  return followed;
}

Registered registeredOperator(const std::string& type, const std::string& computeUnit) {
  ops::OpDef source = ops::OpDefFactory::OpDefCreate(type.c_str());
  Registered registered{{type}};
  auto& [definition, functions, followed] = registered;
  for (auto& [unit, config] : source.AICore().GetAICoreConfigs()) {
    definition.computeUnits.push_back(textOf(unit));
    if (textOf(unit) == computeUnit) addPorts(definition, source, config);
  }
  for (ops::OpAttrDef& attribute : source.GetAttrs()) definition.attributes.push_back(attributeOf(attribute));
  addTilingStructs(definition);

  if (const auto* implemented = gert::OpImplRegistry::GetInstance().GetOpImpl(type.c_str()))
    functions = *implemented;
  if (source.AICore().GetTiling() != nullptr) functions.tiling = source.AICore().GetTiling();
  if (source.GetInferShape() != nullptr) functions.infer_shape = source.GetInferShape();
  for (size_t i = 0; i < definition.inputs.size(); ++i) {
    definition.inputs[i].hostReadsValues |=
        functions.IsInputDataDependency(i) || functions.IsTilingInputDataDependency(i);
  }
  definition.hasTiling = functions.tiling != nullptr;
  if (functions.infer_shape == nullptr) followed = followedInputs(definition, source);
  definition.infersShapes = functions.infer_shape != nullptr || !followed.empty();
  definition.launchesWhenEmpty = source.AICore().GetZeroEleOutputLaunchFlag();
  return registered;
}

}  // namespace

std::vector<Registered> registeredOperators(const std::string& computeUnit) {
  std::vector<Registered> operators;
  for (const ge::AscendString& type : ops::OpDefFactory::GetAllOp())
    operators.push_back(registeredOperator(textOf(type), computeUnit));
  return operators;
}

}  // namespace npusan::op
