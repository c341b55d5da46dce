#include "driver/toolkit/layout.h"

#include <fmt/format.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>

#include "compiler_pass/ascend_c/library_files.h"
#include "driver/toolkit/versions.h"
#include "recorder/chip/chips.h"

namespace fs = std::filesystem;

namespace npusan::toolkit {
namespace {

constexpr const char* kRuntime = "libnpusan_rt.so";
constexpr const char* kPlatform = "libnpusan_platform.so";
constexpr const char* kKernelHeaders = "compiler/tikcpp/tikcfw";

std::string processor() { return llvm::Triple(llvm::sys::getProcessTriple()).getArchName().str(); }

void addPrograms(const Tree& tree, const driver::Installation& installed) {
  for (const char* name : {"npusan", "npusan-cc"})
    tree.link(fs::path("bin") / name, installed.prefix / "bin" / name);
  tree.link("bin/ccec", "bin/bisheng");
  tree.link("bin/setenv.bash", "set_env.sh");
  const fs::path compilers = "tools/ccec_compiler/bin";
  for (const char* name : {"bisheng", "ccec"}) tree.link(compilers / name, "bin/bisheng");
  for (const char* name : {"lld", "llvm-ar", "llvm-link", "llvm-nm", "llvm-objcopy", "llvm-objdump",
                           "llvm-ranlib", "llvm-readelf", "llvm-strip", "llvm-symbolizer"}) {
    tree.link(compilers / name, fs::path(NPUSAN_CLANG).replace_filename(name));
  }
}

void addOwnHeaders(const Tree& tree, const driver::Installation& installed) {
  for (const fs::path& header : filesUnder(installed.headers)) {
    // That stand-in for kernel_operator.h is the compiler's alone.
    if (*header.begin() != "without_ascendc") tree.link("include" / header, installed.headers / header);
  }
  // Builds reach runtime/rt.h from include, pkg_inc/runtime and include/experiment/runtime.
  tree.link("pkg_inc/runtime/runtime", "include/runtime");
  tree.write("pkg_inc/runtime/rt_external.h", "#include \"runtime/rt_external.h\"\n");
  for (const char* name : {"base/dlog_pub.h", "base/log_types.h"})
    tree.link(fs::path("pkg_inc") / name, fs::path("include") / name);
  tree.link("include/experiment/runtime", "pkg_inc/runtime");
  tree.link("include/experiment/msprof", "pkg_inc/profiling");
}

void addAscendC(const Tree& tree, const fs::path& root) {
  for (const char* folder : pass::file::kSourceFolders) tree.copy("asc", root, folder);
  // What host code includes. The compiler has its own way to the kernels' headers.
  for (const char* folder : pass::file::kTilingFolders) {
    if (!fs::is_directory(root / folder)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(root / folder)) {
      const fs::path name = entry.path().filename();
      tree.link("include/tiling" / name, "asc" / fs::path(folder) / name);
    }
  }
  for (const pass::DerivedHeader& header : pass::deriveHeaders(root)) {
    if (header.name == pass::file::kTilingStructs) tree.write("include/" + header.name, header.text);
  }
  for (const char* folder : {"tiling", "kernel_tiling"}) {
    for (const char* place : {kKernelHeaders, "include/ascendc/highlevel_api"})
      tree.link(fs::path(place) / folder, fs::path("include") / folder);
  }
  tree.link(fs::path("include") / kHostApiTiling, fs::path("asc") / pass::file::kTilingFolders[0]);
}

void addRepository(const Tree& tree, const Repository& repository, const fs::path& checkout) {
  for (const Part& part : repository.parts) {
    tree.copy(keptCopyOf(repository), checkout, part.folder);
    if (*part.place != '\0') tree.linkEach(part.place, keptCopyOf(repository) / part.folder);
  }
}

// Every name that is not yet taken stands for npusan's runtime.
void addLibraries(const Tree& tree, const driver::Installation& installed) {
  const fs::path runtime = fs::path("lib64") / kRuntime;
  tree.link(runtime, installed.libraries / kRuntime);
  const fs::path platform = fs::path("lib64") / kPlatform;
  tree.link(platform, installed.libraries / kPlatform);
  tree.link("lib64/libtiling_api.so", platform);
  for (const fs::path& name : filesUnder(installed.libraries / "npusan")) {
    if (name != "libascendc_runtime.so") tree.link("lib64" / name, runtime);
  }
  // Whatever links kernels with g++ names this archive, and libgcc 12 cannot convert to bfloat16.
  tree.link("lib64/libnpusan_builtins.a", NPUSAN_BUILTINS);
  tree.write("lib64/libascendc_runtime.a", fmt::format("INPUT({} libnpusan_builtins.a)\n", kRuntime));
  for (const fs::path& name : filesUnder(tree.root() / "lib64")) {
    if (name.has_parent_path()) continue;
    for (const char* folder : {"lib64/stub", "devlib"}) tree.link(folder / name, "lib64" / name);
  }
  tree.link("devlib/linux/" + processor(), "lib64");
  tree.link("lib64/cmake/npusan", installed.libraries / "cmake/npusan");
}

void addPythonPackages(const Tree& tree, const driver::Installation& installed) {
  for (const fs::directory_entry& package :
       fs::directory_iterator(installed.prefix / "share/npusan/python")) {
    if (package.path().filename() != "__pycache__")
      tree.link("python/site-packages" / package.path().filename(), package.path());
  }
}

void addSimulators(const Tree& tree) {
  const fs::path simulators = "tools/simulator";
  for (const ChipInfo& chip : kChips) {
    tree.link(simulators / fmt::format("dav_{}", chip.npuArch) / "lib", "lib64");
    for (const Product& product : chip.products) {
      if (!std::string_view(product.name).ends_with('*'))
        tree.link(simulators / product.name / "lib", "lib64");
    }
  }
  tree.link("simulator", simulators);
}

// Each release of the vendor's toolkit has moved things, and has kept the earlier names as links.
void addOtherNames(const Tree& tree) {
  const fs::path host = processor() + "-linux";
  for (const char* folder :
       {"include/aclnn", "pkg_inc/profiling", "opp/vendors", "data/platform_config", kKernelHeaders})
    tree.addFolder(folder);
  for (const fs::path& part :
       std::vector<fs::path>{host, "compiler", "runtime", "acllib", "fwkacllib", "toolkit"}) {
    for (const char* name : {"bin", "include", "lib64"}) tree.link(part / name, name);
  }
  for (const fs::path& part : {host, fs::path("compiler"), fs::path("tools")}) {
    tree.link(part / "ccec_compiler", "tools/ccec_compiler");
    tree.link(part / "bisheng_compiler", "tools/ccec_compiler");
    tree.link(part / "tikcpp", "compiler/tikcpp");
  }
  for (const char* name : {"asc", "data", "devlib", "pkg_inc", "simulator"}) {
    if (fs::exists(tree.root() / name)) tree.link(host / name, name);
  }
  tree.link("compiler/data", "data");
  tree.link("pkg_inc/platform", "include/platform");
}

}  // namespace

void layOut(const Tree& tree, const driver::Installation& installed, const Sources& sources,
            std::span<const CompiledLibrary> libraries) {
  const fs::path skeleton = installed.prefix / "share/npusan/toolkit";
  tree.copy("", fs::canonical(skeleton));
  addPrograms(tree, installed);
  addOwnHeaders(tree, installed);
  const auto ascendC = sources.find(kAscendC);
  if (ascendC != sources.end()) addAscendC(tree, ascendC->second);
  addVersionFiles(tree, ascendC == sources.end() ? "" : ascendC->second, processor());
  for (const Repository& repository : repositories()) {
    const auto checkout = sources.find(repository.name);
    if (checkout != sources.end()) addRepository(tree, repository, checkout->second);
  }
  for (const CompiledLibrary& library : libraries) addHostLibrary(tree, installed, library);
  addLibraries(tree, installed);
  addPythonPackages(tree, installed);
  addSimulators(tree);
  addOtherNames(tree);
}

}  // namespace npusan::toolkit
