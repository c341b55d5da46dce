#include "driver/ascend_c.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>
#include <unistd.h>

#include <set>

#include "driver/cache_folder.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace npusan::driver {
namespace {

std::optional<fs::path> findRoot(const fs::path& home) {
  for (const char* version : {"", "latest", "cann", "ascend-toolkit/latest"}) {
    for (const char* inside : {"", "asc", "x86_64-linux/asc", "aarch64-linux/asc", "compiler/asc"}) {
      if (const fs::path root = home / version / inside; fs::exists(root / "include/kernel_operator.h")) {
        return fs::canonical(root);
      }
    }
  }
  return std::nullopt;
}

// The kernel's view of the structs that a *tilingdata.h file defines for the host with macros.
void translateTilingMacros(StringRef source, std::string& structs, std::string& exports) {
  for (const StringRef line : split(source, '\n')) {
    const auto [macro, rest] = line.trim().split('(');
    SmallVector<StringRef> pieces;
    rest.split(')').first.split(pieces, ',');
    pieces.resize(3);
    const auto argument = [&pieces](size_t i) { return std::string_view(pieces[i].trim()); };
    if (macro == "BEGIN_TILING_DATA_DEF") {
      structs += fmt::format("struct {} {{\n", argument(0));
      exports += fmt::format("using AscendC::tiling::{};\n", argument(0));
    } else if (macro == "TILING_DATA_FIELD_DEF" || macro == "TILING_DATA_FIELD_DEF_STRUCT") {
      structs += fmt::format("  {} {} = {{}};\n", argument(0), argument(1));
    } else if (macro == "TILING_DATA_FIELD_DEF_ARR") {
      structs += fmt::format("  {} {}[{}] = {{}};\n", argument(0), argument(2), argument(1));
    } else if (macro.starts_with("END_TILING_DATA_DEF")) {
      structs += "};\n";
    }
  }
}

std::string kernelTilingHeader(const fs::path& root) {
  std::set<fs::path> sources;
  std::error_code absent;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(root / "include/adv_api", absent)) {
    if (file.path().native().ends_with("tilingdata.h")) sources.insert(file);
  }
  std::string structs;
  std::string exports;
  for (const fs::path& source : sources) {
    if (const auto text = MemoryBuffer::getFile(source.native()))
      translateTilingMacros((*text)->getBuffer(), structs, exports);
  }
  return fmt::format("#pragma once\n#include <cstdint>\nnamespace AscendC::tiling {{\n{}}}\n{}", structs,
                     exports);
}

// Named by its contents and moved into place whole, so it cannot go stale or be seen half made.
fs::path installationExtras(const fs::path& root) {
  const std::string tiling = kernelTilingHeader(root);
  const std::pair<const char*, const char*> aliases[] = {
      {"lib/matmul_intf.h", "include/adv_api/matmul/matmul_intf.h"},
      {"tiling/tiling_api.h", "include/adv_api/tiling_api.h"}};
  const fs::path extras =
      cacheFolder() / fmt::format("ascendc-{:x}", xxh3_64bits(NPUSAN_VERSION + root.native() + tiling));
  if (fs::exists(extras)) return extras;

  const fs::path draft = fmt::format("{}.{}", extras.native(), getpid());
  const auto write = [&draft](const fs::path& name, const std::string& text) {
    fs::create_directories((draft / name).parent_path());
    Error error = writeToOutput((draft / name).native(),
                                [&text](raw_ostream& out) { return out << text, Error::success(); });
    if (error) throw std::runtime_error(toString(std::move(error)));
  };
  write("kernel_tiling/kernel_tiling.h", tiling);
  for (const auto& [alias, target] : aliases) write(alias, fmt::format("#include \"{}\"\n", target));
  fs::create_directory(draft / "links");
  fs::create_directory_symlink(root / "include/adv_api", draft / "links/lib");
  fs::create_directory_symlink(root / "include/utils/tiling", draft / "links/tiling");
  std::error_code lostTheRace;
  fs::rename(draft, extras, lostTheRace);
  fs::remove_all(draft);
  return extras;
}

}  // namespace

Expected<AscendC> findAscendC(const fs::path& home) {
  const std::optional<fs::path> root = findRoot(home);
  if (!root) {
    return createStringError(
        "no Ascend C library (asc/include/kernel_operator.h) under '" + home.native() +
        "'; --ascendc and ASCEND_HOME_PATH take a CANN toolkit or an asc-devkit checkout");
  }
  const fs::path extras = installationExtras(*root);
  AscendC library{*root / "include/kernel_operator.h",
                  {*root / "include", *root / "impl", extras},
                  {extras, extras / "links", *root}};
  for (const char* folder : {"include", "include/basic_api", "include/adv_api", "include/c_api",
                             "include/utils", "impl/basic_api"}) {
    library.includeFolders.push_back(*root / folder);
  }
  return library;
}

}  // namespace npusan::driver
