// Runs an operator's shape inference and tiling as the vendor's runtime does, in the vendor's own contexts.
#include <algorithm>
#include <charconv>
#include <list>
#include <map>
#include <optional>
#include <sstream>

#include "base/context_builder/op_infer_shape_context_builder.h"
#include "base/context_builder/op_tiling_context_builder.h"
#include "base/context_builder/op_tiling_parse_context_builder.h"
#include "platform/platform_info.h"
#include "tiling/platform/platform_ascendc.h"
#include "toolkit/op/definitions.h"

namespace npusan::op {
namespace {

const Shape kOpenShape = {-1};

std::vector<Registered> operators;
fe::PlatFormInfos platform;
std::string answer;

std::vector<std::string> partsOf(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

template <class Value>
Value valueOf(const std::string& text) {
  Value value{};
  std::istringstream(text) >> std::boolalpha >> value;
  return value;
}

// A stream takes "inf" and "nan" for 0.
template <>
float valueOf(const std::string& text) {
  double value = 0;
  std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), text.data() + text.size(), value);
  return static_cast<float>(value);
}

template <class Value>
std::vector<Value> listOf(const std::string& text) {
  std::vector<Value> list;
  for (const std::string& part : partsOf(text, ',')) list.push_back(valueOf<Value>(part));
  return list;
}

template <class Builder>
void addAttribute(Builder& builder, AttributeType type, const std::string& text) {
  switch (type) {
    case AttributeType::Bool: builder.AppendAttr(valueOf<bool>(text)); return;
    case AttributeType::Float: builder.AppendAttr(valueOf<float>(text)); return;
    case AttributeType::Int: builder.AppendAttr(valueOf<int64_t>(text)); return;
    case AttributeType::String: builder.AppendAttr(ge::AscendString(text.c_str())); return;
    case AttributeType::ListBool: builder.AppendAttr(listOf<bool>(text)); return;
    case AttributeType::ListFloat: builder.AppendAttr(listOf<float>(text)); return;
    case AttributeType::ListInt: builder.AppendAttr(listOf<int64_t>(text)); return;
    case AttributeType::ListListInt: break;
  }
  std::vector<std::vector<int64_t>> lists;
  for (const std::string& part : partsOf(text, '/')) lists.push_back(listOf<int64_t>(part));
  builder.AppendAttr(lists);
}

void setShape(gert::Tensor& tensor, const Shape& shape) {
  tensor.MutableOriginShape().SetDimNum(0);
  for (const i64 extent : shape) tensor.MutableOriginShape().AppendDim(extent);
  tensor.MutableStorageShape() = tensor.GetOriginShape();
}

// The tensors of all inputs, or of all outputs.
struct Tensors {
  Tensors(const std::vector<Port>& ports, std::vector<std::vector<HostTensor>>& given, u32 row) {
    for (size_t port = 0; port < ports.size(); ++port) {
      counts.push_back(given[port].size());
      const auto format = static_cast<ge::Format>(ports[port].formats[row]);
      for (HostTensor& tensor : given[port]) {
        const bool onHost = ports[port].hostReadsValues;
        all.push_back(&storage.emplace_back(gert::StorageShape(), gert::StorageFormat(format, format, {}),
                                            onHost ? gert::kOnHost : gert::kOnDeviceHbm,
                                            static_cast<ge::DataType>(ports[port].types[row]),
                                            onHost ? tensor.values.data() : nullptr));
        setShape(*all.back(), tensor.shape);
      }
    }
  }

  std::list<gert::Tensor> storage;
  std::vector<gert::Tensor*> all;
  std::vector<uint32_t> counts;
};

class Invocation {
 public:
  Invocation(const Registered& registered, Call& call)
      : definition_(registered.definition),
        functions_(registered.functions),
        followed_(registered.followed),
        call_(call),
        inputs_(definition_.inputs, call.inputs, call.row),
        outputs_(definition_.outputs, call.outputs, call.row) {
    // The builders refuse an operator with no output, such as one that updates its inputs.
    if (outputs_.counts.empty()) outputs_.counts.push_back(0);
  }

  Tiled run() {
    Tiled tiled;
    if (!inferShapes(tiled.outputs)) return tiled;
    const void* compileInfo = parsedCompileInfo();
    if (compileInfo == nullptr) return tiled;

    constexpr size_t kMostWorkspaces = 16;
    const auto workspaces = gert::ContinuousVector::Create<size_t>(kMostWorkspaces);
    auto* const sizes = reinterpret_cast<gert::ContinuousVector*>(workspaces.get());
    std::fill_n(static_cast<size_t*>(sizes->MutableData()), kMostWorkspaces, 0);
    const auto data = gert::TilingData::CreateCap(kTilingCapacity);
    gert::OpTilingContextBuilder builder;
    auto holder = describe(builder)
                      .InputTensors(inputs_.all)
                      .OutputTensors(outputs_.all)
                      .CompileInfo(compileInfo)
                      .PlatformInfo(&platform)
                      .Deterministic(call_.deterministic ? 1 : 0)
                      .TilingData(reinterpret_cast<gert::TilingData*>(data.get()))
                      .Workspace(sizes)
                      .Build();
    gert::TilingContext* context = holder.GetContext();
    if (context == nullptr) return tiled;
    // The builder leaves old bytes in these, and a tiling function need not set them.
    context->SetTilingKey(0);
    context->SetBlockDim(0);
    context->SetNeedAtomic(false);
    if (functions_.tiling(context) != ge::GRAPH_SUCCESS) return tiled;

    tiled.accepted = true;
    tiled.key = context->GetTilingKey();
    tiled.blocks = context->GetBlockDim();
    tiled.setsInitialValues = context->NeedAtomic();
    const size_t count = context->GetWorkspaceNum();
    for (size_t i = 0; i < count; ++i) tiled.workspaceBytes += context->GetWorkspaceSizes(count)[i];
    gert::TilingData& raw = *context->GetRawTilingData();
    tiled.data.assign(static_cast<const char*>(raw.GetData()),
                      std::min(raw.GetDataSize(), raw.GetCapacity()));
    return tiled;
  }

 private:
  template <class Builder>
  Builder& describe(Builder& builder) const {
    builder.OpType(call_.type.c_str())
        .OpName(call_.type.c_str())
        .IOInstanceNum(inputs_.counts, outputs_.counts);
    for (size_t i = 0; i < call_.attributes.size(); ++i)
      addAttribute(builder, definition_.attributes[i].type, call_.attributes[i]);
    return builder;
  }

  template <class Builder>
  void describeOutputs(Builder& builder) const {
    for (size_t i = 0; i < outputs_.all.size(); ++i) {
      const gert::Tensor& tensor = *outputs_.all[i];
      builder.OutputTensorDesc(i, tensor.GetDataType(), tensor.GetOriginFormat(), tensor.GetStorageFormat());
    }
  }

  // For each output tensor, starting from that shape. Nothing if it fails.
  std::optional<std::vector<Shape>> inferFrom(const Shape& start, const Tensors& inputs) const {
    gert::OpInferShapeContextBuilder builder;
    describeOutputs(describe(builder).InputTensors(inputs.all));
    auto holder = builder.Build();
    gert::InferShapeContext* context = holder.GetContext();
    if (context == nullptr) return std::nullopt;
    std::vector<Shape> shapes(outputs_.all.size());
    for (size_t i = 0; i < shapes.size(); ++i) {
      for (const i64 extent : start) context->GetOutputShape(i)->AppendDim(extent);
    }
    if (functions_.infer_shape(context) != ge::GRAPH_SUCCESS) return std::nullopt;
    for (size_t i = 0; i < shapes.size(); ++i) {
      const gert::Shape& shape = *context->GetOutputShape(i);
      for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) shapes[i].push_back(shape.GetDim(axis));
    }
    return shapes;
  }

  // An output that inference does not touch is open. But one that it only appends to is a scalar, which
  // shows when the inputs have a further axis.
  std::optional<std::vector<Shape>> inferredShapes() const {
    auto shapes = inferFrom({}, inputs_);
    const auto touched =
        shapes && std::ranges::count(*shapes, Shape()) > 0 ? inferFrom(kOpenShape, inputs_) : std::nullopt;
    if (!touched || std::ranges::count(*touched, kOpenShape) == 0) return shapes;
    std::vector<std::vector<HostTensor>> longer = call_.inputs;
    for (size_t port = 0; port < longer.size(); ++port) {
      for (HostTensor& tensor : longer[port]) {
        if (!definition_.inputs[port].hostReadsValues) tensor.shape.push_back(1);
      }
    }
    const auto appended = inferFrom({}, Tensors(definition_.inputs, longer, call_.row));
    for (size_t i = 0; i < shapes->size(); ++i) {
      if ((*shapes)[i].empty() && (!appended || (*appended)[i].empty())) (*shapes)[i] = (*touched)[i];
    }
    return shapes;
  }

  std::vector<Shape> followedShapes() const {
    std::vector<Shape> shapes;
    for (size_t port = 0; port < call_.outputs.size(); ++port) {
      const auto input = followed_.find(port);
      for (size_t i = 0; i < call_.outputs[port].size(); ++i) {
        const bool follows = input != followed_.end() && i < call_.inputs[input->second].size();
        shapes.push_back(follows ? call_.inputs[input->second][i].shape : kOpenShape);
      }
    }
    return shapes;
  }

  bool inferShapes(std::vector<std::vector<Shape>>& shapes) {
    const bool wanted = std::ranges::any_of(
        call_.outputs, [](const auto& tensors) { return !tensors.empty() && tensors.front().inferred; });
    const auto inferred = wanted && functions_.infer_shape != nullptr ? inferredShapes() : followedShapes();
    if (!inferred) return false;
    size_t index = 0;
    for (const std::vector<HostTensor>& tensors : call_.outputs) {
      shapes.emplace_back();
      for (const HostTensor& tensor : tensors) {
        const Shape& shape = (*inferred)[index];
        const bool open =
            !tensor.inferred || std::ranges::any_of(shape, [](i64 extent) { return extent < 0; });
        setShape(*outputs_.all[index++], shapes.back().emplace_back(open ? tensor.shape : shape));
      }
    }
    return true;
  }

  // TilingParse runs once for each kernel binary, and so for each row of types. Null if it fails.
  const void* parsedCompileInfo() {
    static std::map<std::pair<std::string, u32>, const void*> known;
    if (functions_.tiling_parse == nullptr) return &known;
    const void*& parsed = known[{call_.type, call_.row}];
    if (parsed != nullptr) return parsed;
    const void* info = functions_.compile_info_creator();
    gert::OpTilingParseContextBuilder builder;
    describeOutputs(describe(builder));
    for (size_t i = 0; i < inputs_.all.size(); ++i) {
      const gert::Tensor& tensor = *inputs_.all[i];
      builder.InputTensorDesc(i, tensor.GetDataType(), tensor.GetOriginFormat(), tensor.GetStorageFormat());
    }
    auto holder = builder.CompiledJson("{}").CompiledInfo(info).PlatformInfo(&platform).Build();
    auto* context = reinterpret_cast<gert::KernelContext*>(holder.GetContext());
    if (context != nullptr && functions_.tiling_parse(context) == ge::GRAPH_SUCCESS) parsed = info;
    return parsed;
  }

  const Definition& definition_;
  const gert::OpImplRegistry::OpImplFunctionsV2& functions_;
  const std::map<size_t, size_t>& followed_;
  const Call& call_;
  Tensors inputs_;
  Tensors outputs_;
};

std::string_view describe(const char* soc, const char* computeUnit, const char* coreType) {
  fe::OptionalInfos options;
  fe::PlatformInfoManager& platforms = fe::PlatformInfoManager::Instance();
  if (platforms.InitializePlatformInfo() != 0 || platforms.GetPlatformInfos(soc, platform, options) != 0)
    throw std::runtime_error(std::string("the toolkit has no platform file for ") + soc);
  platform.SetCoreNumByCoreType(coreType);
  // Shape inference has no platform in its context, and asks the manager for the one being compiled for.
  fe::OptionalInfo olderOptions{};
  olderOptions.soc_version = soc;
  platforms.SetOptionalCompilationInfo(olderOptions);
  options.Init();
  options.SetSocVersion(soc);
  platforms.SetOptionalCompilationInfo(options);
  // Its first call decides the product.
  platform_ascendc::PlatformAscendCManager::GetInstance(soc);
  operators = registeredOperators(computeUnit);
  std::vector<Definition> definitions;
  for (const Registered& registered : operators) definitions.push_back(registered.definition);
  return answer = encoded(definitions);
}

std::string_view tile(std::string_view bytes) {
  Call call = decoded<Call>(bytes);
  const Registered& registered =
      *std::ranges::find(operators, call.type, [](const Registered& each) { return each.definition.type; });
  return answer = encoded(Invocation(registered, call).run());
}

}  // namespace

extern "C" const Bridge npusanBridge = {describe, tile};

}  // namespace npusan::op
