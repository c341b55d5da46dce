#include "driver/library/library.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include "compiler_pass/ascend_c/library_files.h"
#include "driver/library/cache_folder.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace npusan::driver {
namespace {

// Writes whatever is missing or damaged, as after a cleaner of old files. False if the disk is full or
// read-only.
bool provideExtras(const fs::path& extras, const fs::path& root, ArrayRef<pass::DerivedHeader> headers) {
  const auto write = [&extras](const pass::DerivedHeader& header) {
    const fs::path file = extras / header.name;
    const auto present = MemoryBuffer::getFile(file.native());
    return (present && (*present)->getBuffer() == header.text) ||
           (!sys::fs::create_directories(file.parent_path().native()) && writeWholeOrNot(file, header.text));
  };
  const auto link = [&](const pass::file::FolderAlias& alias) {
    const fs::path name = extras / "links" / alias.name;
    std::error_code present;
    fs::create_directory(name.parent_path(), present);
    fs::create_symlink(root / alias.target, name, present);
    return fs::is_symlink(name, present);
  };
  return all_of(headers, write) && all_of(pass::file::kFolderAliases, link);
}

// Named by its contents, so it cannot go stale.
fs::path installationExtras(const fs::path& root) {
  const std::vector<pass::DerivedHeader> headers = pass::deriveHeaders(root);
  std::string contents = NPUSAN_VERSION + root.native();
  for (const pass::DerivedHeader& header : headers) contents += header.text;
  const std::string name = fmt::format("ascendc-{:x}", xxh3_64bits(contents));
  for (const auto folder : {cacheFolder, spareCacheFolder}) {
    if (fs::path extras = folder() / name; provideExtras(extras, root, headers)) return extras;
  }
  throw std::runtime_error(fmt::format("cannot write the headers that {} lacks to {}; is the disk full?",
                                       root.native(), cacheFolder().native()));
}

}  // namespace

Expected<Library> findLibrary(const fs::path& home) {
  const std::optional<fs::path> root = pass::findLibraryRoot(home);
  const bool isOwnToolkit = fs::exists(home / kToolkitManifest);
  if (!root && isOwnToolkit) return Library{};
  if (!root) {
    return createStringError(
        "no Ascend C library (asc/" + pass::file::kMainHeader + ") under '" + home.native() +
        "'; --ascendc and ASCEND_HOME_PATH take a CANN toolkit or an asc-devkit checkout");
  }
  const fs::path extras = installationExtras(*root);
  Library library{*root, {extras}, {extras, extras / "links", *root}};
  for (const char* folder : pass::file::kSourceFolders) library.folders.push_back(*root / folder);
  for (const char* folder : pass::file::kIncludeFolders) library.includeFolders.push_back(*root / folder);
  if (isOwnToolkit) {
    const fs::path headers = fs::canonical(home) / "include";
    library.folders.push_back(headers);
    append_range(library.includeFolders,
                 ArrayRef<std::string>{headers, headers / "aclnn", headers / "op_common",
                                       headers.parent_path() / "pkg_inc/op_common"});
    if (const fs::path built = headers.parent_path() / "lib64/libnpusan_host.so"; fs::exists(built))
      library.hostLibrary = built;
  }
  return library;
}

}  // namespace npusan::driver
