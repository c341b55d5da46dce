#include "operators/cases/sketch.h"

#include <bit>

namespace npusan::op {
namespace {

std::optional<Shape> shapeOf(const Form& form, const Sizes& sizes) {
  Shape shape;
  for (const Extent& extent : form) {
    const std::optional<i64> value = extent.valueFor(sizes);
    if (!value || *value < 0) return std::nullopt;
    shape.push_back(*value);
  }
  return shape;
}

// The tensors of a guessed list differ in one size: their last, or that of the axis on which they are joined.
u32 sizeThatVaries(const Sketch& sketch, const Signature& signature) {
  const std::vector<Form>& main = sketch.operands[signature.mainInput()].forms;
  if (!signature.joinsList() || main.empty() || main[0].empty()) return 0;
  const size_t axis = namedAxis(sketch.attributes, main[0].size(), signature).value_or(0);
  return std::countr_zero(main[0][axis].sizes) % kSizeCount;
}

bool addTensors(std::vector<Shape>& tensors, const Operand& operand, const Sizes& sizes, u32 varied) {
  for (i64 place = 0; place < (operand.repeated ? sizes[kListLength] : 1); ++place) {
    Sizes own = sizes;
    own[varied] = place % 2 == 0 ? sizes[varied] * (1 + place / 2 % 2) : sizes[varied] / 2 + 1;
    for (const Form& form : operand.forms) {
      const std::optional<Shape> shape = shapeOf(form, own);
      if (!shape) return false;
      tensors.push_back(*shape);
    }
  }
  return true;
}

Shape mainShapeOf(const Case& concrete, const Signature& signature) {
  const std::vector<Shape>& tensors = concrete.tensors[signature.mainInput()];
  return tensors.empty() || tensors[0].empty() ? Shape{1} : tensors[0];
}

// Before and after each axis, from the first. Zeros if there are none, or if those stated have another
// layout.
std::vector<i64> paddingsFor(size_t rank, const Sketch& sketch, const Signature& signature) {
  std::vector<i64> paddings(2 * rank);
  const std::optional<u32> port = signature.paddingsInput();
  if (!port || sketch.operands[*port].forms.empty()) return paddings;
  const Operand& operand = sketch.operands[*port];
  if (!operand.fill) std::copy_n(sketch.paddings.begin(), paddedSides(rank), paddings.rbegin());
  if (operand.fill == FillKind::Listed && operand.values.size() == paddings.size()) {
    for (const auto& [padding, value] : llvm::zip(paddings, operand.values))
      padding = value.valueFor(sketch.sizes).value_or(0);
  }
  return paddings;
}

// False if an axis would be negative.
bool reshape(Shape& output, const Sketch& sketch, const Case& concrete, const Signature& signature) {
  const std::vector<i64> paddings = paddingsFor(output.size(), sketch, signature);
  for (const auto& [axis, extent] : llvm::enumerate(output))
    extent += (signature.isGradient() ? -1 : 1) * (paddings[2 * axis] + paddings[2 * axis + 1]);
  if (signature.joinsList() && output.size() == mainShapeOf(concrete, signature).size()) {
    const size_t axis = namedAxis(sketch.attributes, output.size(), signature).value_or(0);
    for (const Shape& shape : llvm::drop_begin(concrete.tensors[signature.mainInput()]))
      output[axis] += axis < shape.size() ? shape[axis] : 0;
  }
  return llvm::none_of(output, [](i64 extent) { return extent < 0; });
}

// An index that is below this is valid on whichever axis it is meant for.
i64 indexBound(u32 port, const Case& concrete, const Signature& signature) {
  const std::optional<u32> counter = signature.attributeThatBounds(port);
  if (const i64 count = counter ? std::stoll(concrete.attributes[*counter]) : 0; count > 0) return count;
  const Shape main = mainShapeOf(concrete, signature);
  const std::optional<size_t> axis = namedAxis(concrete.attributes, main.size(), signature);
  return std::max<i64>(1, axis ? main[*axis] : std::ranges::min(main));
}

Fill guessedFill(u32 port, const Sketch& sketch, const Case& concrete, const Signature& signature) {
  const Shape main = mainShapeOf(concrete, signature);
  switch (signature.roleOf(port)) {
    // Some operators need their indices sorted, and none minds.
    case Role::Index: return {FillKind::Sorted, {0, indexBound(port, concrete, signature) - 1}};
    case Role::Count: return {FillKind::Range, {1, indexBound(port, concrete, signature)}};
    case Role::Boundaries:
      return {FillKind::Sorted, {0, static_cast<i64>(elementsOf({main.begin(), main.end() - 1}))}};
    case Role::ShapeOfMain: return {FillKind::Listed, main};
    case Role::Paddings: return {FillKind::Listed, paddingsFor(main.size(), sketch, signature)};
    default: return {};
  }
}

void resolveAttributes(Case& concrete, const Signature& signature) {
  const Shape main = mainShapeOf(concrete, signature);
  for (const auto& [attribute, value] : llvm::zip(signature.attributes, concrete.attributes)) {
    if (attribute.type != AttributeType::Int) continue;
    if (value == kLastAxis) value = std::to_string(main.back());
    if (value == kElementCount) value = std::to_string(elementsOf(main));
  }
}

}  // namespace

std::optional<i64> Extent::valueFor(const Sizes& values) const {
  i64 value = factor;
  for (u32 index = 0; index < kSizeCount; ++index) {
    if ((sizes >> index & 1U) != 0 && __builtin_mul_overflow(value, values[index], &value))
      return std::nullopt;
  }
  constexpr i64 kLargestExtent = i64{1} << 42U;  // so that sums of them cannot overflow
  if (value % divisor != 0 || value > kLargestExtent || value < -kLargestExtent) return std::nullopt;
  return value / divisor + offset;
}

u32 Sketch::usedSizes() const {
  u32 used = 0;
  for (const Operand& operand : operands) {
    if (operand.repeated && !operand.forms.empty()) used |= 1U << kListLength;
    for (const Form& form : operand.forms) {
      for (const Extent& extent : form) used |= extent.sizes;
    }
  }
  return used;
}

u64 Case::elements() const {
  u64 count = 0;
  for (const std::vector<Shape>& shapes : tensors) {
    for (const Shape& shape : shapes) count += elementsOf(shape);
  }
  return count;
}

u64 Case::bytes(const Signature& signature) const {
  u64 count = 0;
  for (const auto& [port, shapes] : llvm::enumerate(tensors)) {
    for (const Shape& shape : shapes) count += bytesOf(signature.typeOf(port, row), shape);
  }
  return count;
}

bool Case::hasEmptyTensor(const Signature& signature) const {
  return llvm::any_of(llvm::seq<u32>(tensors.size()), [&](u32 port) {
    return (signature.isInput(port) || signature.port(port).presence != Presence::Optional) &&
           llvm::any_of(tensors[port], [](const Shape& shape) { return elementsOf(shape) == 0; });
  });
}

size_t paddedSides(size_t rank) { return 2 * std::min(rank, std::clamp<size_t>(rank, 3, 5) - 2); }

std::optional<size_t> namedAxis(const Words& attributes, size_t rank, const Signature& signature) {
  const std::optional<u32> attribute = signature.axisAttribute();
  const auto axes = static_cast<i64>(rank);
  const i64 axis = attribute ? std::stoll(attributes[*attribute]) : axes;
  if (axis < -axes || axis >= axes) return std::nullopt;
  return (axis + axes) % axes;
}

std::optional<Case> caseOf(const Sketch& sketch, const Signature& signature) {
  Case concrete{.row = sketch.row, .attributes = sketch.attributes};
  const u32 varied = sizeThatVaries(sketch, signature);
  for (u32 port = 0; port < signature.ports(); ++port) {
    const Operand& operand = sketch.operands[signature.aliasOf(port).value_or(port)];
    std::vector<Shape>& tensors = concrete.tensors.emplace_back();
    if (!addTensors(tensors, operand, sketch.sizes, varied) ||
        (operand.reshaped && !tensors.empty() && !reshape(tensors[0], sketch, concrete, signature)))
      return std::nullopt;
    concrete.inferred.push_back(operand.inferred);
  }
  resolveAttributes(concrete, signature);
  for (const auto& [port, operand] : llvm::enumerate(sketch.operands)) {
    Fill& fill = concrete.fills.emplace_back(operand.fill ? Fill{*operand.fill}
                                                          : guessedFill(port, sketch, concrete, signature));
    for (const Extent& extent : operand.values) {
      const std::optional<i64> value = extent.valueFor(sketch.sizes);
      if (!value) return std::nullopt;
      fill.values.push_back(*value);
    }
    if ((fill.kind == FillKind::Range || fill.kind == FillKind::Sorted) && fill.values[1] < fill.values[0])
      return std::nullopt;
  }
  return concrete;
}

Call callOf(const Case& concrete, const Signature& signature) {
  Call call{.type = signature.definition.type, .row = concrete.row, .attributes = concrete.attributes};
  call.deterministic = signature.isDeterministic(call.attributes);
  call.attributes.resize(signature.definition.attributes.size());
  for (u32 port = 0; port < signature.ports(); ++port) {
    std::vector<HostTensor>& tensors = (signature.isInput(port) ? call.inputs : call.outputs).emplace_back();
    for (const Shape& shape : concrete.tensors[port]) {
      tensors.push_back({shape, concrete.inferred[port]});
      if (signature.port(port).hostReadsValues)
        tensors.back().values = contentsOf(signature.typeOf(port, concrete.row), shape, concrete.fills[port]);
    }
  }
  return call;
}

}  // namespace npusan::op
