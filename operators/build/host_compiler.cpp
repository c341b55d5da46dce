#include "operators/build/host_compiler.h"

namespace npusan::op {
namespace {

constexpr const char* kToolkitFolders[] = {"include",           "include/exe_graph",
                                           "include/op_common", "include/op_common/op_host",
                                           "include/tiling",    "include/aclnn",
                                           "pkg_inc",           "pkg_inc/base",
                                           "pkg_inc/op_common", "include/experiment/metadef"};

}  // namespace

Words hostCompiler(const Workshop& workshop, std::string_view standard) {
  // The vendor builds with g++ and the older std::string.
  Words command = {NPUSAN_CLANG,
                   "--driver-mode=g++",
                   fmt::format("-std={}", standard),
                   "-w",
                   "-Wno-c++11-narrowing",
                   "-Wno-enum-constexpr-conversion",
                   "-Wno-non-pod-varargs",
                   "-Wno-register",
                   "-Wno-missing-template-arg-list-after-template-kw",
                   "-fPIC",
                   "-fno-strict-aliasing",
                   "-D_GLIBCXX_USE_CXX11_ABI=0",
                   "-DLOG_CPP",
                   "-DDISABLE_COMPILE_V1",
                   "-DOP_SUBMOD_NAME=\"OP\"",
                   "-DOPS_UTILS_LOG_SUB_MOD_NAME=\"OP_TILING\""};
  for (const char* folder : kToolkitFolders)
    command.push_back("-isystem" + (workshop.toolkit / folder).native());
  return command;
}

Words hostLinker(const Workshop& workshop) {
  const std::string libraries = workshop.toolkit / "lib64";
  return {NPUSAN_CLANG, "--driver-mode=g++", "-fuse-ld=lld", "-shared",
          "-w",         "-L" + libraries,    "-Xlinker",     "-rpath",
          "-Xlinker",   libraries,           "-lnpusan_host"};
}

Words bridgeObjects(Workshop& workshop) {
  const fs::path root = workshop.installed.prefix / "share/npusan/op";
  std::vector<Step> steps;
  for (const char* file : {"toolkit/op/bridge.cpp", "toolkit/op/definitions.cpp", "recorder/dump/wire.cpp"}) {
    Words& command = steps.emplace_back(hostCompiler(workshop, "c++20"), ".o").command;
    llvm::append_range(command, Words{"-fno-access-control", "-I" + root.native(), "-c", root / file});
  }
  Words objects;
  for (const Product& product : workshop.build(steps, "the bridge to host code")) {
    if (product.file.empty())
      throw UsageError("npusan does not know this release of metadef:\n" + firstErrorIn(product.messages));
    objects.push_back(product.file);
  }
  return objects;
}

}  // namespace npusan::op
