#include "driver/toolkit/versions.h"

#include <fmt/format.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

namespace npusan::toolkit {
namespace {

// By default, the release whose interfaces npusan follows.
struct Version {
  int major = 9;
  int minor = 1;
  int patch = 0;
};

Version versionOf(const std::filesystem::path& library) {
  if (library.empty()) return {};
  const llvm::Regex pattern(R"((VERSION|VERSION_STR) +"([0-9]{1,2})\.([0-9]{1,2})\.([0-9]{1,2}))");
  // As a checkout says it, and as a toolkit does.
  for (const char* file : {"version.cmake", "../include/version/asc_devkit_version.h"}) {
    const auto text = llvm::MemoryBuffer::getFile((library / file).native());
    if (llvm::SmallVector<llvm::StringRef> parts; text && pattern.match((*text)->getBuffer(), &parts))
      return {std::stoi(parts[2].str()), std::stoi(parts[3].str()), std::stoi(parts[4].str())};
  }
  return {};
}

std::string versionHeader(std::string_view prefix, const Version& version) {
  const int number = version.major * 10'000'000 + version.minor * 100'000 + version.patch * 1000;
  return fmt::format(R"(#pragma once
#define {0}_VERSION_STR "{1}.{2}.{3}"
#define {0}_MAJOR {1}
#define {0}_MINOR {2}
#define {0}_PATCH {3}
#define {0}_PRERELEASE ""
#define {0}_VERSION_NUM {4}
)",
                     prefix, version.major, version.minor, version.patch, number);
}

}  // namespace

void addVersionFiles(const Tree& tree, const std::filesystem::path& library, std::string_view processor) {
  const Version version = versionOf(library);
  const std::string text = fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
  tree.write("include/version/asc_devkit_version.h", versionHeader("ASC_DEVKIT", version));
  tree.write("include/version/cann_version.h", versionHeader("CANN", version));
  for (const std::string part : {"compiler", "runtime", "opp", "toolkit", "share/info/asc-devkit",
                                 "share/info/bisheng-compiler", "share/info/runtime"})
    tree.write(part + "/version.info", fmt::format("Version={}\nversion_dir=cann\n", text));
  tree.write("version.cfg", fmt::format("toolkit_running_version=[{0}:{0}]\n", text));
  tree.write(
      fmt::format("{}-linux/ascend_toolkit_install.info", processor),
      fmt::format("package_name=Ascend-cann-toolkit\nversion={}\narch={}\nos=linux\n", text, processor));
}

}  // namespace npusan::toolkit
