// What `npusan toolkit` runs, as `npusan-toolkit DIR [SOURCE FOLDER]...`. It is a program of its own because
// it shares the compiler's knowledge of Ascend C, and so needs LLVM.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <span>

#include "driver/toolkit/destination.h"
#include "driver/toolkit/layout.h"

namespace fs = std::filesystem;

namespace npusan::toolkit {
namespace {

constexpr int kBadUsage = 2;

std::string shellWord(const std::string& text) {
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("/._-+", c) != nullptr;
  };
  if (std::ranges::all_of(text, isPlain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

void requireUsable(const fs::path& folder, const Sources& sources, const driver::Installation& installed) {
  const auto refuse = [&folder](std::string_view reason) {
    throw std::runtime_error(fmt::format("'{}' {}; choose another folder", folder.native(), reason));
  };
  if (folder.native().find_first_of(":;") != std::string::npos)
    refuse("has a colon or a semicolon, which would split it in PATH or LD_LIBRARY_PATH");
  if (fs::exists(folder) && !fs::is_directory(folder)) refuse("is not a folder");
  if (folder == installed.prefix) refuse("is where npusan is installed");
  for (const auto& [name, source] : sources) {
    if (liesIn(folder, source))
      refuse(fmt::format("is part of '{}', which it is to take in", source.native()));
  }
}

void makeToolkit(std::span<char*> arguments) {
  if (arguments.size() % 2 == 0 || *arguments[0] == '\0')
    throw std::runtime_error("usage: npusan toolkit DIR");
  fs::path folder = fs::weakly_canonical(fs::absolute(arguments[0]));
  if (!folder.has_filename()) folder = folder.parent_path();
  Sources named;
  for (size_t i = 1; i < arguments.size(); i += 2) named.emplace(arguments[i], arguments[i + 1]);
  const char* variable = std::getenv("ASCEND_HOME_PATH");
  const fs::path home = variable == nullptr ? "" : variable;
  const Sources sources = findSources(named, home, folder);
  const driver::Installation installed;
  requireUsable(folder, sources, installed);
  // This can take a minute, so it comes before interruptions are deferred.
  const std::vector<CompiledLibrary> libraries = compileHostLibraries(installed, sources);
  replaceToolkit(folder, [&](const Tree& tree) { layOut(tree, installed, sources, libraries); });

  fmt::print("Laid out a toolkit in {}\n{}", folder.native(), describe(sources));
  if (!home.empty() && !sources.contains(kAscendC))
    fmt::print("ASCEND_HOME_PATH is {}, which holds no Ascend C.\n", home.native());
  fmt::print("Now run `. {}`, build as usual, and test with `npusan run -- COMMAND`.\n",
             shellWord(folder / "set_env.sh"));
}

}  // namespace
}  // namespace npusan::toolkit

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that the write fails, as on a full disk
  try {
    npusan::toolkit::makeToolkit({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "npusan: error: %s\n", error.what());
    return npusan::toolkit::kBadUsage;
  }
}
