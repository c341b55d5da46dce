#include "compiler_pass/ascend_c/library_files.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <set>

using namespace llvm;
namespace fs = std::filesystem;

namespace npusan::pass {
namespace {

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

}  // namespace

std::optional<fs::path> findLibraryRoot(const fs::path& home) {
  for (const char* version : {"", "latest", "cann", "ascend-toolkit/latest"}) {
    for (const char* inside : {"", "asc", "x86_64-linux/asc", "aarch64-linux/asc", "compiler/asc"}) {
      if (const fs::path root = home / version / inside; fs::exists(root / file::kMainHeader.str())) {
        return fs::canonical(root);
      }
    }
  }
  return std::nullopt;
}

std::vector<DerivedHeader> deriveHeaders(const fs::path& root) {
  const auto including = [](StringRef target) { return ("#include \"" + target + "\"\n").str(); };
  return {{file::kTilingStructs, kernelTilingHeader(root)},
          {file::kMatmulAlias.str(), including(file::kMatmulHeader)},
          {"tiling/tiling_api.h", including("include/adv_api/tiling_api.h")}};
}

}  // namespace npusan::pass
