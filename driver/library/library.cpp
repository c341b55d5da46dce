#include "driver/library/library.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>
#include <unistd.h>

#include "compiler_pass/ascend_c/library_files.h"
#include "driver/library/cache_folder.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace npusan::driver {
namespace {

// Named by its contents and moved into place whole, so it cannot go stale or be seen half made.
fs::path installationExtras(const fs::path& root) {
  const std::vector<pass::DerivedHeader> headers = pass::deriveHeaders(root);
  std::string contents = NPUSAN_VERSION + root.native();
  for (const pass::DerivedHeader& header : headers) contents += header.text;
  const fs::path extras = cacheFolder() / fmt::format("ascendc-{:x}", xxh3_64bits(contents));
  if (fs::exists(extras)) return extras;

  const fs::path draft = fmt::format("{}.{}", extras.native(), getpid());
  for (const pass::DerivedHeader& header : headers) {
    fs::create_directories((draft / header.name).parent_path());
    Error error = writeToOutput((draft / header.name).native(),
                                [&header](raw_ostream& out) { return out << header.text, Error::success(); });
    if (error) throw std::runtime_error(toString(std::move(error)));
  }
  fs::create_directory(draft / "links");
  for (const auto& [name, target] : pass::file::kFolderAliases)
    fs::create_directory_symlink(root / target, draft / "links" / name);
  std::error_code lostTheRace;
  fs::rename(draft, extras, lostTheRace);
  fs::remove_all(draft);
  return extras;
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
