#include "driver/toolkit/sources.h"

#include <fmt/format.h>

#include <vector>

#include "compiler_pass/ascend_c/library_files.h"

namespace fs = std::filesystem;

namespace npusan::toolkit {
namespace {

constexpr Part kOpbaseParts[] = {
    {"include/nnopbase/aclnn", "include/aclnn"}, {"include/nnopbase/opdev", "include/aclnn/opdev"},
    {"include/op_common", "include/op_common"},  {"pkg_inc", "pkg_inc"},
    {"src/nnopbase/common/utils", ""},           {"src/op_common", ""}};
constexpr Part kMetadefParts[] = {{"base", ""},
                                  {"inc", "include/experiment/metadef"},
                                  {"inc/external", "include"},
                                  {"inc/external", "include/external"},
                                  {"inc/external/asc", "include"},
                                  {"pkg_inc", "pkg_inc"}};
// Its headers for ACL and the rt calls are left out: npusan's own declare what the model has.
constexpr Part kRuntimeParts[] = {{"pkg_inc/platform", "include/platform"},
                                  {"pkg_inc/base", "pkg_inc/base"},
                                  {"pkg_inc/mmpa", "pkg_inc/mmpa"},
                                  {"include/dfx", "include"},
                                  {"include/external/ge", "include/ge"},
                                  {"src/mmpa/src", ""},
                                  {"src/platform", ""},
                                  {"src/platform/platform_config/cann", "data/platform_config"},
                                  {"src/platform/platform_config/cann-dev", "data/platform_config"}};

constexpr Repository kRepositories[] = {
    {"opbase", "src/nnopbase/common/utils/fp16_t.cpp", "host tiling, and the opdev/ and aclnn/ headers",
     kOpbaseParts},
    {"metadef", "inc/external/register/tilingdata_base.h",
     "host tiling, and the register/ and graph/ headers", kMetadefParts},
    {"runtime", "pkg_inc/platform/platform_info.h", "host tiling, and platform/platform_info.h",
     kRuntimeParts},
};

bool holds(const fs::path& folder, const Repository& repository) {
  std::error_code unreadable;
  return fs::exists(folder / repository.landmark, unreadable);
}

std::string describeOne(const Sources& sources, std::string_view option, std::string_view repository,
                        std::string_view neededFor) {
  if (const auto found = sources.find(option); found != sources.end())
    return fmt::format("  {:<10}  from {}\n", repository, found->second.native());
  return fmt::format(
      "  {0:<10}  is missing. It is needed only for {1}.\n"
      "              Clone https://gitcode.com/cann/{0} and run this again with --{2} FOLDER.\n",
      repository, neededFor, option);
}

}  // namespace

std::span<const Repository> repositories() { return kRepositories; }

fs::path keptCopyOf(const Repository& repository) { return fs::path("sources") / repository.name; }

Sources findSources(const Sources& named, fs::path home, const fs::path& toolkit) {
  const auto option = named.find(kAscendC);
  if (option != named.end()) home = option->second;
  std::optional<fs::path> root = home.empty() ? std::nullopt : pass::findLibraryRoot(home);
  if (!root && option != named.end()) {
    throw std::runtime_error(fmt::format(
        "no Ascend C library under '{}'; --ascendc takes a CANN toolkit or an asc-devkit checkout",
        home.native()));
  }
  if (!root) root = pass::findLibraryRoot(toolkit / "asc");

  Sources found;
  if (root) found.emplace(kAscendC, *root);
  for (const Repository& repository : kRepositories) {
    std::vector<fs::path> candidates = {toolkit / keptCopyOf(repository)};
    if (!home.empty()) {
      // If `home` is a link, the others may lie beside the link or beside its target.
      candidates.insert(candidates.begin(), {(fs::absolute(home) / ".." / repository.name).lexically_normal(),
                                             home / ".." / repository.name, home / keptCopyOf(repository)});
    }
    if (const auto given = named.find(repository.name); given != named.end()) {
      candidates = {given->second};
      if (!holds(given->second, repository)) {
        throw std::runtime_error(fmt::format("--{0}: '{1}' is not a checkout of {0}: it has no {2}",
                                             repository.name, given->second.native(), repository.landmark));
      }
    }
    for (const fs::path& candidate : candidates) {
      if (holds(candidate, repository)) found.emplace(repository.name, fs::canonical(candidate));
    }
  }
  return found;
}

std::string describe(const Sources& sources) {
  std::string text =
      describeOne(sources, kAscendC, "asc-devkit", "Ascend C (kernel_operator.h) and PlatformAscendC");
  for (const Repository& repository : kRepositories)
    text += describeOne(sources, repository.name, repository.name, repository.neededFor);
  return text;
}

}  // namespace npusan::toolkit
