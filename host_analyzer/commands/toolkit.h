// `npusan toolkit`.
#pragma once

#include <map>
#include <string>

namespace npusan {

struct ToolkitOptions {
  std::string folder;
  std::map<std::string, std::string> sources;  // by the option that names each
};

// Becomes the program npusan-toolkit, which does the work.
[[noreturn]] void toolkitCommand(const ToolkitOptions& options);

}  // namespace npusan
