#include "driver/toolkit/host_libraries.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace fs = std::filesystem;

namespace npusan::toolkit {
namespace {

constexpr const char* kTilingRepositories[] = {"ascendc", "metadef", "opbase", "runtime"};
constexpr const char* kTilingSources[] = {"metadef/base",
                                          "opbase/src/op_common",
                                          "runtime/src/platform",
                                          "runtime/src/mmpa/src",
                                          "ascendc/impl/utils/context",
                                          "ascendc/impl/utils/tiling",
                                          "ascendc/impl/adv_api/tiling",
                                          "ascendc/impl/adv_api/detail/host_log.cpp",
                                          "npusan/graph"};
constexpr const char* kTilingHeaders[] = {"algorithm",
                                          "cmath",
                                          "fstream",
                                          "functional",
                                          "iostream",
                                          "map",
                                          "memory",
                                          "mutex",
                                          "set",
                                          "sstream",
                                          "string",
                                          "unordered_map",
                                          "unordered_set",
                                          "vector",
                                          "register/op_def.h",
                                          "register/tilingdata_base.h",
                                          "exe_graph/runtime/tiling_context.h"};
// Ascend C opens the log by name. With these, a process that only computes tilings never loads the model.
constexpr const char* kTilingNames[] = {"tiling_api",     "register",     "platform",   "graph",
                                        "graph_base",     "exe_graph",    "metadef",    "opp_registry",
                                        "rt2_registry",   "ops_base",     "mmpa",       "error_manager",
                                        "ge_common_base", "unified_dlog", "ascendalog", "c_sec"};

constexpr const char* kOpbaseRepositories[] = {"opbase"};
// The methods of op::fp16_t, with which host code computes its expected results.
constexpr const char* kOpbaseSources[] = {"opbase/src/nnopbase/common/utils/fp16_t.cpp"};

constexpr HostLibrary kHostLibraries[] = {
    {"npusan_host", "host tiling", kTilingRepositories, kTilingSources, kTilingHeaders, kTilingNames},
    {"nnopbase", "opdev/", kOpbaseRepositories, kOpbaseSources, {}, {}},
};

void warnOfLoss(const HostLibrary& library, const BuildFailure& failure) {
  fmt::print(stderr,
             "npusan: warning: the toolkit serves kernels, but lacks the libraries for {}. Check that the "
             "checkouts are whole and of one release.\n{}\n",
             library.purpose, failure.what());
}

}  // namespace

std::vector<CompiledLibrary> compileHostLibraries(const driver::Installation& installed,
                                                  const Sources& sources) {
  std::vector<CompiledLibrary> compiled;
  for (const HostLibrary& library : kHostLibraries) {
    if (!llvm::all_of(library.repositories, [&](const char* name) { return sources.contains(name); }))
      continue;
    try {
      compiled.push_back({&library, compileObjects(library, installed, sources)});
    } catch (const BuildFailure& failure) {
      warnOfLoss(library, failure);
    }
  }
  return compiled;
}

void addHostLibrary(const Tree& tree, const driver::Installation& installed,
                    const CompiledLibrary& compiled) {
  const auto fileOf = [](const char* name) { return fs::path("lib64") / fmt::format("lib{}.so", name); };
  const fs::path file = fileOf(compiled.library->name);
  tree.addFolder("lib64");
  try {
    linkObjects(compiled.objects, installed, tree.root() / file);
  } catch (const BuildFailure& failure) {
    warnOfLoss(*compiled.library, failure);
    return;
  }
  for (const char* name : compiled.library->otherNames) tree.link(fileOf(name), file);
}

}  // namespace npusan::toolkit
