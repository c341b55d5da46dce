#include "compiler_pass/ir/debug_paths.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/Path.h>

#include <filesystem>

using namespace llvm;

namespace npusan::pass {
namespace {

void mapFile(DIFile& file, const Options& options) {
  const auto joined = [](StringRef directory, StringRef name) {
    return (std::filesystem::path(directory.str()) / name.str()).native();
  };
  std::string directory = mappedPath(file.getDirectory(), options);
  std::string name = mappedPath(file.getFilename(), options);
  // Clang may have cut the path within a prefix.
  if (const std::string whole = mappedPath(joined(file.getDirectory(), file.getFilename()), options);
      sys::path::is_relative(file.getFilename()) && whole != joined(directory, file.getFilename())) {
    directory.clear();
    name = whole;
  }
  file.replaceOperandWith(0, MDString::get(file.getContext(), name));
  file.replaceOperandWith(1, MDString::get(file.getContext(), directory));
}

}  // namespace

std::string mappedPath(StringRef path, const Options& options) {
  SmallString<0> mapped = path;
  for (const auto& [from, to] : reverse(options.prefixMap)) {
    if (sys::path::replace_path_prefix(mapped, from, to)) break;
  }
  return mapped.str().str();
}

void mapDebugPaths(Module& module, const Options& options) {
  if (options.prefixMap.empty()) return;
  DebugInfoFinder finder;
  finder.processModule(module);
  SetVector<MDNode*> nodes;
  nodes.insert(finder.compile_units().begin(), finder.compile_units().end());
  nodes.insert(finder.subprograms().begin(), finder.subprograms().end());
  nodes.insert(finder.scopes().begin(), finder.scopes().end());
  nodes.insert(finder.types().begin(), finder.types().end());
  for (size_t next = 0; next < nodes.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    for (Metadata* operand : nodes[next]->operands()) {
      if (auto* node = dyn_cast_or_null<MDNode>(operand)) nodes.insert(node);
    }
  }
  for (MDNode* node : nodes) {
    if (auto* file = dyn_cast<DIFile>(node)) mapFile(*file, options);
  }
}

}  // namespace npusan::pass
