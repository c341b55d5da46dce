// How a copy of Ascend C is laid out on disk.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace npusan::pass {

// Relative to the library's root.
namespace file {

constexpr llvm::StringLiteral kMainHeader = "include/kernel_operator.h";
constexpr llvm::StringLiteral kMatmulHeader = "include/adv_api/matmul/matmul_intf.h";
constexpr llvm::StringLiteral kHighLevelFolder = "/adv_api/";
constexpr const char* kSourceFolders[] = {"include", "impl"};
constexpr const char* kIncludeFolders[] = {"include",       "include/basic_api", "include/adv_api",
                                           "include/c_api", "include/utils",     "impl/basic_api"};

// How sources include kMatmulHeader, and the macro that they may define for it.
constexpr llvm::StringLiteral kMatmulAlias = "lib/matmul_intf.h";
constexpr llvm::StringLiteral kCubeOnlyMacro = "ASCENDC_CUBE_ONLY";

// An installation has these names for folders, which a checkout lacks.
struct FolderAlias {
  const char* name;
  const char* target;
};
constexpr FolderAlias kFolderAliases[] = {{"lib", "include/adv_api"}, {"tiling", "include/utils/tiling"}};

// For the host, an installation has what is in these under one name, "tiling".
constexpr const char* kTilingFolders[] = {"include/utils/tiling", "include/adv_api"};
constexpr const char* kTilingStructs = "kernel_tiling/kernel_tiling.h";

}  // namespace file

// `home` is a CANN toolkit or an asc-devkit checkout.
std::optional<std::filesystem::path> findLibraryRoot(const std::filesystem::path& home);

struct DerivedHeader {
  std::string name;
  std::string text;
};

// The headers that an installation has and a checkout lacks, made from the checkout.
std::vector<DerivedHeader> deriveHeaders(const std::filesystem::path& root);

}  // namespace npusan::pass
