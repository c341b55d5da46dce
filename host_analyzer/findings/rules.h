// The rules that a kind stands for besides its main one, as `npusan explain` shows them.
#pragma once

#include <span>

#include "host_analyzer/findings/kinds.h"

namespace npusan {

struct RuleInfo {
  Kind kind;
  std::string_view meaning;
  std::string_view example;  // the fault, with its fix in a comment
};

std::span<const RuleInfo> furtherRules();

}  // namespace npusan
