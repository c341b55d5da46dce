// What each kind of finding means, for `npusan explain`, SARIF rules and the HTML report.
#pragma once

#include "host_analyzer/findings/finding.h"

namespace npusan {

struct Explanation {
  std::string_view title;
  std::string_view meaning;
  std::string_view remedy;
  std::string_view example;  // faulty code, with the fix in a comment
};

Explanation explanationOf(Kind kind);
std::vector<Kind> allKinds();

}  // namespace npusan
