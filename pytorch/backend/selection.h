// The elements that an operator such as index_select or scatter_ touches in the tensor that it indexes.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace npusan::pytorch {

// Slices of one shape. All figures count elements.
struct Selection {
  struct Run {
    int64_t offset;  // from the tensor's first element
    int64_t slices;
  };

  std::vector<Run> runs;
  int64_t step;  // between the slices of a run
  c10::DimVector sizes;
  c10::DimVector strides;
};

// How an operator indexes its first argument.
struct Indexing {
  enum Form {
    AlongAxis,   // (self, dim, index), which picks slices
    ByElement,   // (self, dim, index), which picks an element for each of its own
    EachAxis,    // (self, indices)
    Flat,        // (self, index), as if `self` had one axis
    AlongFirst,  // (self, index)
  };
  enum Effect { Reads, Writes, Adds };

  Form form;
  Effect effect;
};

// `stem` is an operator's name without its namespace and its last underscore.
std::optional<Indexing> indexingOf(std::string_view stem);
// For CPU tensors that the operator has accepted. Nothing if there are too many indices to follow.
std::optional<Selection> selectionBy(Indexing::Form form, std::span<const c10::IValue> arguments);

}  // namespace npusan::pytorch
