#include "selection.h"

#include <ATen/ops/arange.h>

#include <algorithm>
#include <map>

namespace npusan::pytorch {
namespace {

constexpr int64_t kMostIndicesFollowed = 65536;

// For each axis, the coordinates that are picked, or no tensor if all are. They broadcast to one shape.
using Coordinates = std::vector<at::Tensor>;

Coordinates coordinatesIn(const c10::List<std::optional<at::Tensor>>& indices) {
  Coordinates axes;
  for (const std::optional<at::Tensor> given : indices) {
    const at::Tensor index = given.value_or(at::Tensor());
    const bool isMask = index.defined() && (index.dtype() == at::kBool || index.dtype() == at::kByte);
    std::ranges::copy(isMask ? index.nonzero().unbind(1) : Coordinates{index}, std::back_inserter(axes));
  }
  return axes;
}

Coordinates coordinatesOfPositions(const at::Tensor& self, at::Tensor positions) {
  Coordinates axes(self.dim());
  for (int64_t axis = self.dim(); axis-- > 0;) {
    axes[axis] = positions;
    positions = positions.floor_divide(self.size(axis));
  }
  return axes;
}

Coordinates coordinatesBy(Indexing::Form form, std::span<const c10::IValue> arguments) {
  const at::Tensor& self = arguments[0].toTensor();
  if (form == Indexing::EachAxis) return coordinatesIn(arguments[1].toOptionalTensorList());
  if (form == Indexing::Flat) return coordinatesOfPositions(self, arguments[1].toTensor());
  if (form == Indexing::AlongFirst) return {arguments[1].toTensor()};

  const at::Tensor& index = arguments[2].toTensor();
  Coordinates axes(self.dim());
  if (form == Indexing::ByElement && index.dim() == self.dim()) {
    for (int64_t axis = 0; axis < self.dim(); ++axis) {
      c10::DimVector shape(self.dim() - axis, 1);
      shape.front() = index.size(axis);
      axes[axis] = at::arange(index.size(axis), index.options()).view(shape);
    }
  }
  axes[c10::maybe_wrap_dim(arguments[1].toInt(), self.dim())] = index;
  return axes;
}

std::vector<Selection::Run> runsAt(const at::Tensor& offsets, int64_t step) {
  const at::Tensor dense = offsets.contiguous();
  // Clang and GCC spell the symbol of the typed const_data_ptr differently.
  const auto* first = static_cast<const int64_t*>(dense.const_data_ptr());
  std::vector<int64_t> sorted(first, first + dense.numel());
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::vector<Selection::Run> runs;
  for (const int64_t offset : sorted) {
    if (runs.empty() || offset != runs.back().offset + runs.back().slices * step) runs.push_back({offset, 0});
    ++runs.back().slices;
  }
  return runs;
}

}  // namespace

std::optional<Indexing> indexingOf(std::string_view stem) {
  using enum Indexing::Form;
  using enum Indexing::Effect;
  static const std::map<std::string_view, Indexing> kOperators = {
      {"index_select", {AlongAxis, Reads}},
      {"index_copy", {AlongAxis, Writes}},
      {"index_fill", {AlongAxis, Writes}},
      {"index_reduce", {AlongAxis, Writes}},
      {"index_add", {AlongAxis, Adds}},
      {"gather", {ByElement, Reads}},
      {"scatter", {ByElement, Writes}},
      {"scatter_reduce", {ByElement, Writes}},
      {"scatter_add", {ByElement, Adds}},
      {"index", {EachAxis, Reads}},
      {"_index_put_impl", {EachAxis, Writes}},
      {"take", {Flat, Reads}},
      {"put", {Flat, Writes}},
      {"_embedding_bag", {AlongFirst, Reads}},
      {"_embedding_bag_forward_only", {AlongFirst, Reads}}};
  const auto found = kOperators.find(stem);
  return found != kOperators.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Selection> selectionBy(Indexing::Form form, std::span<const c10::IValue> arguments) {
  const at::Tensor& self = arguments[0].toTensor();
  if (self.dim() == 0 || self.numel() == 0) return std::nullopt;
  Coordinates axes = coordinatesBy(form, arguments);
  axes.resize(self.dim());

  Selection selection{.step = 0};
  at::Tensor offsets = self.new_zeros({}, at::kLong);
  for (int64_t axis = 0; axis < self.dim(); ++axis) {
    const int64_t size = self.size(axis);
    const int64_t stride = self.stride(axis);
    if (!axes[axis].defined()) {
      selection.sizes.push_back(size);
      selection.strides.push_back(stride);
      continue;
    }
    if (axes[axis].numel() > kMostIndicesFollowed) return std::nullopt;
    offsets = offsets.add(axes[axis].to(at::kLong).remainder(size), stride);
    if (offsets.numel() > kMostIndicesFollowed) return std::nullopt;
    if (size > 1 && (selection.step == 0 || stride < selection.step)) selection.step = stride;
  }
  selection.runs = runsAt(offsets, selection.step);
  return selection;
}

}  // namespace npusan::pytorch
