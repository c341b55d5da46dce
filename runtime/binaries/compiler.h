// Runs npusan-cc for a program that loads or compiles kernels while it runs.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace npusan::model {

struct Compiled {
  std::optional<std::string> output;  // empty after an error
  std::string log;
  bool hasRun = true;  // to its end, so that an error is the compiler's verdict
};

// In a folder of its own, which holds `files` by their names, and is on the include path.
Compiled runCompiler(std::vector<std::string> arguments, const std::map<std::string, std::string>& files,
                     const std::string& input);

// `program` is relative to the installation, and gets -o for its output.
Compiled runOwnProgram(const char* program, std::vector<std::string> arguments);

std::optional<std::string> contentsOf(const std::filesystem::path& file);

}  // namespace npusan::model
