// The table multiplied out: one overload for each row, form and set of element types.
#pragma once

#include <string>
#include <vector>

#include "plugin/table/table.h"

namespace npusan::table {

// An overload's three symbols are these prefixes followed by its label.
constexpr std::string_view kIntrinsicPrefix = "__cce_";
constexpr std::string_view kHookPrefix = "__sanitizer_report_";
constexpr std::string_view kProbePrefix = "__sanitizer_probe_";

struct Overload {
  const Row* row;
  const Form* form;
  Variant variant;
  std::string returns;
  std::vector<std::string> parameters;  // as a kernel's source spells their types
  std::string label;                    // such as "set_flag.pipe.pipe.uint64"
};

const std::vector<Overload>& overloads();

// The overload that a kernel calls through this symbol, or null.
const Overload* findIntrinsic(std::string_view symbol);

}  // namespace npusan::table
