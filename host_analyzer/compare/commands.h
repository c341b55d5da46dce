// `npusan diff` and `npusan info`, after their options have been parsed.
#pragma once

#include <string>
#include <vector>

#include "host_analyzer/findings/verdict.h"

namespace npusan {

struct CompareOptions {
  std::string target;
  std::string golden;  // empty if there is none
  std::vector<std::string> excluded;
  std::string format = "text";
};

ExitStatus diffCommand(const CompareOptions& options);
ExitStatus infoCommand(const CompareOptions& options);

}  // namespace npusan
