// Tiling keys that pack the arguments of a kernel's template, as ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL
// declare.
#pragma once

#include <map>

#include "operators/base/text.h"

namespace npusan::op {

struct TemplateKey {
  std::string arguments;   // as C++
  std::string kernelType;  // such as MIX_AIC_1_2; empty if it is not stated
};

// From a source that was preprocessed with ASCENDC_TPL_PRE. Empty if it declares none.
std::map<u64, TemplateKey> templateKeysIn(StringRef preprocessed);

}  // namespace npusan::op
