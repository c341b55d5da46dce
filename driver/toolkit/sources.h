// The user's copies of the vendor's open sources, which a toolkit takes in.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace npusan::toolkit {

constexpr std::string_view kAscendC = "ascendc";
// The name under which operators include Ascend C's template_argument.h.
constexpr const char* kHostApiTiling = "ascendc/host_api/tiling";

// A folder of a repository, and where builds look for its files. Empty if they do not. A folder comes
// before those in it.
struct Part {
  const char* folder;
  const char* place;
};

struct Repository {
  const char* name;
  const char* landmark;  // a file that every checkout has
  const char* neededFor;
  std::span<const Part> parts;
};

// All but Ascend C, whose layout the compiler knows.
std::span<const Repository> repositories();

// Where a toolkit keeps a repository's parts, laid out as in a checkout.
std::filesystem::path keptCopyOf(const Repository& repository);

// By kAscendC or a repository's name.
using Sources = std::map<std::string, std::filesystem::path, std::less<>>;

// Those `named` by options, those in and beside `home` (ASCEND_HOME_PATH), and those that `toolkit` has
// already. Throws if a named one is not what it should be.
Sources findSources(const Sources& named, std::filesystem::path home, const std::filesystem::path& toolkit);

// A line for each source: where it was found, or what cannot be built without it and how to get it.
std::string describe(const Sources& sources);

}  // namespace npusan::toolkit
