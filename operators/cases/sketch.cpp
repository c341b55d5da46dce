#include "operators/cases/sketch.h"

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

bool addTensors(std::vector<Shape>& tensors, const Operand& operand, const Sizes& sizes) {
  for (i64 place = 0; place < (operand.repeated ? sizes[kListLength] : 1); ++place) {
    Sizes own = sizes;
    own[0] = place % 2 == 0 ? sizes[0] * (1 + place / 2 % 2) : sizes[0] / 2 + 1;
    for (const Form& form : operand.forms) {
      const std::optional<Shape> shape = shapeOf(form, own);
      if (!shape) return false;
      tensors.push_back(*shape);
    }
  }
  return true;
}

// An index that is below this is valid on whichever axis it is meant for.
i64 indexBound(const Case& concrete, const Signature& signature) {
  const std::vector<Shape>& main = concrete.tensors[signature.mainInput()];
  if (main.empty() || main[0].empty()) return 1;
  const i64 rank = std::ssize(main[0]);
  if (const std::optional<u32> attribute = signature.axisAttribute()) {
    const i64 axis = std::stoll(concrete.attributes[*attribute]);
    if (axis >= -rank && axis < rank) return std::max<i64>(1, main[0][(axis + rank) % rank]);
  }
  return std::max<i64>(1, std::ranges::min(main[0]));
}

Fill guessedFill(u32 port, const Case& concrete, const Signature& signature) {
  const std::vector<Shape>& tensors = concrete.tensors[signature.mainInput()];
  const Shape main = tensors.empty() || tensors[0].empty() ? Shape{1} : tensors[0];
  const i64 bound = indexBound(concrete, signature);
  switch (signature.roleOf(port)) {
    // Some operators need their indices sorted, and none minds.
    case Role::Index: return {FillKind::Sorted, {0, bound - 1}};
    case Role::Count: return {FillKind::Range, {1, bound}};
    case Role::Boundaries:
      return {FillKind::Sorted, {0, static_cast<i64>(elementsOf({main.begin(), main.end() - 1}))}};
    case Role::ShapeOfMain: return {FillKind::Listed, main};
    default: return {};
  }
}

}  // namespace

std::optional<i64> Extent::valueFor(const Sizes& values) const {
  i64 value = factor;
  for (u32 index = 0; index < kSizeCount; ++index) {
    if ((sizes >> index & 1U) != 0 && __builtin_mul_overflow(value, values[index], &value))
      return std::nullopt;
  }
  if (value % divisor != 0) return std::nullopt;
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

bool Case::hasEmptyTensor() const {
  return llvm::any_of(tensors, [](const std::vector<Shape>& shapes) {
    return llvm::any_of(shapes, [](const Shape& shape) { return elementsOf(shape) == 0; });
  });
}

std::optional<Case> caseOf(const Sketch& sketch, const Signature& signature) {
  Case concrete{.row = sketch.row, .attributes = sketch.attributes};
  for (u32 port = 0; port < signature.ports(); ++port) {
    const Operand& operand = sketch.operands[signature.aliasOf(port).value_or(port)];
    if (!addTensors(concrete.tensors.emplace_back(), operand, sketch.sizes)) return std::nullopt;
    concrete.inferred.push_back(operand.inferred);
  }
  for (const auto& [port, operand] : llvm::enumerate(sketch.operands)) {
    Fill& fill = concrete.fills.emplace_back(operand.fill ? Fill{*operand.fill}
                                                          : guessedFill(port, concrete, signature));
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
