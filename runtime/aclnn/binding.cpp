#include "runtime/aclnn/binding.h"

#include <fmt/ranges.h>

#include <numeric>

#include "runtime/aclnn/operands.h"
#include "runtime/aclnn/package.h"
#include "runtime/process/process.h"

namespace npusan::model {
namespace {

template <class Value>
const Value& valueIn(const npusanOperand& operand) {
  return *static_cast<const Value*>(operand.value);
}

// These only name the axes, and so may stand for ND.
bool isPlainFormat(i32 format) {
  constexpr aclFormat kPlain[] = {ACL_FORMAT_ND,    ACL_FORMAT_NCHW,  ACL_FORMAT_NHWC, ACL_FORMAT_HWCN,
                                  ACL_FORMAT_NDHWC, ACL_FORMAT_NCDHW, ACL_FORMAT_NC,   ACL_FORMAT_NCL};
  return std::ranges::count(kPlain, format) > 0;
}

BoundTensor onDevice(const aclTensor* tensor, const op::Port& port) {
  if (tensor == nullptr) throw OperatorError{kNullOperand, fmt::format("a tensor of {} is null", port.name)};
  const std::vector<i64> strides = contiguousStrides(tensor->shape);
  const bool isEmpty = std::ranges::count(tensor->shape, 0) > 0;
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (tensor->shape[axis] < 0)
      throw OperatorError{kInvalidOperand, fmt::format("{} has a negative size", port.name)};
    if (!isEmpty && tensor->shape[axis] > 1 && tensor->strides[axis] != strides[axis]) {
      throw OperatorError{
          kInvalidOperand,
          fmt::format("{} is not contiguous, and the built-in operator that would copy it has no model",
                      port.name),
          true};
    }
  }
  return {isPlainFormat(tensor->format) ? tensor->shape : tensor->storageShape, tensor->type, tensor->format,
          std::nullopt, std::bit_cast<u64>(tensor->data) + tensor->offset * aclDataTypeSize(tensor->type)};
}

template <class Item>
BoundTensor onHost(const std::vector<Item>& items, aclDataType type) {
  return {{std::ssize(items)},
          type,
          ACL_FORMAT_ND,
          std::string(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item))};
}

BoundTensor onHost(const aclScalarList& list, const op::Port& port) {
  BoundTensor tensor{{std::ssize(list.items)}, port.types.front(), ACL_FORMAT_ND, ""};
  for (const aclScalar* scalar : list.items) {
    if (scalar == nullptr || scalar->type != list.items.front()->type)
      throw OperatorError{kInvalidOperand, fmt::format("the scalars of {} are not of one type", port.name)};
    tensor.type = scalar->type;
    *tensor.values += scalar->bytes;
  }
  return tensor;
}

BoundPort boundPort(const op::Port& port, const npusanOperand& operand) {
  if (operand.value == nullptr && port.presence == op::Presence::Optional) return {};
  if (operand.value == nullptr) throw OperatorError{kNullOperand, fmt::format("{} is null", port.name)};
  switch (operand.kind) {
    case npusanOperand::Scalar:
      return {{{{}, valueIn<aclScalar>(operand).type, ACL_FORMAT_ND, valueIn<aclScalar>(operand).bytes}}};
    case npusanOperand::ScalarList: return {{onHost(valueIn<aclScalarList>(operand), port)}};
    case npusanOperand::Bools: return {{onHost(valueIn<aclBoolArray>(operand).items, ACL_BOOL)}};
    case npusanOperand::Floats: return {{onHost(valueIn<aclFloatArray>(operand).items, ACL_FLOAT)}};
    case npusanOperand::Integers: return {{onHost(valueIn<aclIntArray>(operand).items, ACL_INT64)}};
    case npusanOperand::TensorList: break;
    default: return {{onDevice(&valueIn<aclTensor>(operand), port)}};
  }
  BoundPort list{{}, true};
  for (const aclTensor* tensor : valueIn<aclTensorList>(operand).items)
    list.tensors.push_back(onDevice(tensor, port));
  return list;
}

std::string attributeText(const op::Attribute& attribute, const npusanOperand& operand) {
  if (operand.value == nullptr && !attribute.required) return attribute.defaultValue;
  if (operand.value == nullptr) throw OperatorError{kNullOperand, fmt::format("{} is null", attribute.name)};
  switch (operand.kind) {
    case npusanOperand::Bool: return fmt::to_string(valueIn<bool>(operand));
    case npusanOperand::Double: return fmt::to_string(static_cast<float>(valueIn<double>(operand)));
    case npusanOperand::Integer: return fmt::to_string(valueIn<i64>(operand));
    case npusanOperand::Floats: return fmt::to_string(fmt::join(valueIn<aclFloatArray>(operand).items, ","));
    case npusanOperand::Integers: return fmt::to_string(fmt::join(valueIn<aclIntArray>(operand).items, ","));
    case npusanOperand::Bools: break;
    default: return &valueIn<char>(operand);
  }
  std::string text;
  for (const bool item : valueIn<aclBoolArray>(operand).items)
    text += fmt::format("{}{}", text.empty() ? "" : ",", item);
  return text;
}

// The first row that has the formats themselves, or else the first whose ND stands for them.
u32 rowFitting(std::span<const op::Port> ports, std::span<const BoundPort> given) {
  for (const bool exactly : {true, false}) {
    for (u32 row = 0; row < ports.front().types.size(); ++row) {
      const auto fits = [&](const op::Port& port, const BoundPort& bound) {
        return std::ranges::all_of(bound.tensors, [&](const BoundTensor& tensor) {
          return tensor.type == port.types[row] &&
                 (tensor.format == port.formats[row] ||
                  (!exactly && port.formats[row] == ACL_FORMAT_ND && isPlainFormat(tensor.format)));
        });
      };
      if (std::ranges::equal(ports, given, fits)) return row;
    }
  }
  std::vector<std::string> operands;
  for (size_t i = 0; i < ports.size(); ++i) {
    for (const BoundTensor& tensor : given[i].tensors)
      operands.push_back(
          fmt::format("{} has type {} and format {}", ports[i].name, tensor.type, tensor.format));
  }
  const bool mightConvert = std::ranges::any_of(ports, [](const op::Port& port) {
    return port.passing == op::Passing::Scalar || port.passing == op::Passing::ScalarList;
  });
  throw OperatorError{
      kInvalidOperand,
      fmt::format("no row of its OpDef fits{}: {}", mightConvert ? " without converting a scalar" : "",
                  fmt::join(operands, ", ")),
      mightConvert};
}

// A tiling function may ask for the values of a tensor that the OpDef leaves on the device.
std::string valuesOf(const BoundTensor& tensor) {
  if (tensor.values) return *tensor.values;
  const u64 bytes =
      std::accumulate(tensor.shape.begin(), tensor.shape.end(),
                      u64{aclDataTypeSize(static_cast<aclDataType>(tensor.type))}, std::multiplies<u64>());
  const Process::Locked process = Process::lock();
  const Window allocation = process->machine().gm.near(tensor.address);
  if (bytes == 0) return "";
  if (!allocation.holds(tensor.address, bytes))
    throw OperatorError{kInvalidOperand,
                        "a tensor whose values the host reads does not lie in an allocation"};
  return {reinterpret_cast<const char*>(allocation.at(tensor.address)), bytes};
}

}  // namespace

Binding bindOperands(const op::Definition& definition, std::span<const npusanOperand> operands) {
  std::vector<op::Port> ports = definition.inputs;
  ports.insert(ports.end(), definition.outputs.begin(), definition.outputs.end());
  if (ports.empty() || operands.size() != ports.size() + definition.attributes.size())
    throw OperatorError{kInvalidOperand,
                        "it was generated from another OpDef than its package has; build again"};
  Binding binding{{definition.type}};
  for (size_t i = 0; i < ports.size(); ++i) {
    const bool isInput = i < definition.inputs.size();
    const BoundPort& bound = binding.ports.emplace_back(
        boundPort(ports[i], operands[isInput ? i : i + definition.attributes.size()]));
    std::vector<op::HostTensor>& tensors =
        (isInput ? binding.call.inputs : binding.call.outputs).emplace_back();
    for (const BoundTensor& tensor : bound.tensors)
      tensors.push_back({tensor.shape, false, ports[i].hostReadsValues ? valuesOf(tensor) : ""});
  }
  for (size_t i = 0; i < definition.attributes.size(); ++i)
    binding.call.attributes.push_back(
        attributeText(definition.attributes[i], operands[definition.inputs.size() + i]));
  binding.call.deterministic = Process::lock()->deterministic;
  binding.call.row = rowFitting(ports, binding.ports);
  return binding;
}

}  // namespace npusan::model
