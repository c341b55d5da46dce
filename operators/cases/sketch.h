// A case whose shapes are written in named sizes, so that they can grow together, and the case that it comes
// to.
#pragma once

#include <array>

#include "operators/base/fill.h"
#include "operators/cases/signature.h"

namespace npusan::op {

constexpr u32 kSizeCount = 16;
constexpr u32 kListLength = kSizeCount - 1;
constexpr u32 kMostAxes = 8;
// Of one case's tensors together.
constexpr u64 kMostCaseBytes = u64{2} << 30U;

// The value of an attribute that has the length of the main input's last axis, or its number of elements.
constexpr const char* kLastAxis = "<last axis>";
constexpr const char* kElementCount = "<elements>";

using Sizes = std::array<i64, kSizeCount>;

// factor * (the product of some sizes) / divisor + offset
struct Extent {
  static Extent ofSize(u32 index) { return {1U << index}; }
  static Extent ofNumber(i64 number) { return {0, number}; }
  // Nothing if the division leaves a remainder, or if it is far too large for a tensor.
  std::optional<i64> valueFor(const Sizes& values) const;
  auto operator<=>(const Extent&) const = default;

  u32 sizes = 0;  // a bit for each
  i64 factor = 1;
  i64 divisor = 1;
  i64 offset = 0;
};

using Form = std::vector<Extent>;

struct Operand {
  auto operator<=>(const Operand&) const = default;

  std::vector<Form> forms;  // none if it is absent
  bool repeated = false;  // a list of sizes[kListLength] tensors, of the one form with different first sizes
  bool inferred = false;  // an output's form only stands in where shape inference leaves it open
  bool reshaped = false;  // an output's form is then padded, or joined like the list of the main input
  std::optional<FillKind> fill;  // if the user has stated its values
  std::vector<Extent> values;
};

struct Sketch {
  // A bit for each size that a shape depends on.
  u32 usedSizes() const;

  u32 row = 0;
  std::vector<Operand> operands;  // by port
  Words attributes;
  Sizes sizes = {64, 16, 5, 3, 2, 112, 24, 96, 32, 128, 8, 4, 56, 40, 6, 3};
  // From the last axis: after it, and then before it.
  std::array<i64, 6> paddings = {2, 1, 1, 2, 1, 1};
};

struct Case {
  // With the outputs, once they are inferred.
  u64 elements() const;
  u64 bytes(const Signature& signature) const;
  // An optional output that is empty is only left out.
  bool hasEmptyTensor(const Signature& signature) const;

  u32 row = 0;
  std::vector<std::vector<Shape>> tensors;  // these by port
  std::vector<bool> inferred;
  std::vector<Fill> fills;
  Words attributes;
};

// Nothing if an extent is negative or no whole number. Inputs whose values are not stated get valid ones for
// their role.
std::optional<Case> caseOf(const Sketch& sketch, const Signature& signature);

// How many of a sketch's paddings count: those of the last three axes, but not of batch and channel.
size_t paddedSides(size_t rank);

// Of a tensor with that rank, by the value of the operator's attribute. Nothing if it has no such axis.
std::optional<size_t> namedAxis(const Words& attributes, size_t rank, const Signature& signature);

Call callOf(const Case& concrete, const Signature& signature);

}  // namespace npusan::op
