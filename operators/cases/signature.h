// An operator's definition, with what the names and types of its tensors suggest.
#pragma once

#include "operators/base/element_types.h"
#include "operators/base/text.h"

namespace npusan::op {

enum class Role {
  Data,
  Scalar,
  PerColumn,  // has the last axis of the main input
  PerRow,     // has the others
  PerTensor,  // of a list
  Index,
  Count,       // or any other number that steers the kernel
  Boundaries,  // rise to the number of rows
  ShapeOfMain,
  Paddings,  // before and after each axis of the main input
};

// Ports are counted over inputs and then outputs.
class Signature {
 public:
  // Throws if the ports' lists of types differ in length.
  Signature(const Definition& source, bool hasDeterministicMode);

  const Port& port(u32 index) const { return *ports_[index]; }
  u32 ports() const { return ports_.size(); }
  bool isInput(u32 index) const { return index < definition.inputs.size(); }
  u32 rows() const { return port(0).types.size(); }
  const ElementType& typeOf(u32 index, u32 row) const { return *findElementType(port(index).types[row]); }
  Role roleOf(u32 index) const { return roles_[index]; }
  // An output that is named like an input is that input's memory.
  std::optional<u32> aliasOf(u32 index) const;
  // The input that the shapes of the others are guessed from.
  u32 mainInput() const { return mainInput_; }
  std::optional<u32> axisAttribute() const;
  // Such as num_experts for expert_idx.
  std::optional<u32> attributeThatBounds(u32 index) const;
  // The list of the main input becomes one output, along an axis.
  bool joinsList() const;
  std::optional<u32> paddingsInput() const;
  // Its output is then the main input without the paddings, and not with them.
  bool isGradient() const;
  // An output with no shape of its own is not simply like the main input.
  bool reshapesOutputs() const { return joinsList() || paddingsInput(); }
  bool isDeterministic(const Words& values) const;

  // Every tensor of it has a type that a kernel can hold.
  bool isUsable(u32 row) const;
  // Usable, and with no tensor in a blocked format.
  bool isPlain(u32 row) const;

  const Definition& definition;
  // Those of the definition, and then the runtime's deterministic mode if the operator asks for it.
  std::vector<Attribute> attributes;

 private:
  std::vector<const Port*> ports_;
  std::vector<Role> roles_;
  u32 mainInput_ = 0;
};

bool namesAxis(const Attribute& attribute);

}  // namespace npusan::op
