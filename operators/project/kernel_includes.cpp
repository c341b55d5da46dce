#include "operators/project/kernel_includes.h"

namespace npusan::op {
namespace {

std::vector<fs::path> placesFor(StringRef name, const Project& project) {
  while (name.consume_front("../") || name.consume_front("./")) continue;
  const auto [first, rest] = name.split('/');
  const Repository& repository = *project.repository;
  std::vector<fs::path> places = {project.kernelFolder / name.str(), project.folder / name.str()};
  if (const Project* other = repository.find(first.str()))
    places.insert(places.end(), {other->folder / "op_kernel" / rest.str(), other->folder / rest.str()});
  // The build gathers these under common/ and inc/.
  std::vector<fs::path> shared = {repository.root() / "common/inc/op_kernel",
                                  repository.root() / "common/include/kernel"};
  for (const fs::path& category : {project.folder.parent_path(), repository.root() / "matmul"})
    shared.insert(shared.end(), {category / "common/op_kernel", category / "common"});
  for (const fs::path& folder : shared) {
    places.push_back(folder / name.str());
    if (first == "common" || first == "inc") places.push_back(folder / rest.str());
  }
  return places;
}

// A toolkit's tikcfw/ has the basic API in impl/ and interface/, and a folder in lib/ for each high-level
// call.
std::optional<fs::path> headerOfOlderName(StringRef name, const fs::path& ascendC) {
  std::vector<fs::path> places;
  if (name.consume_front("impl/")) {
    places = {ascendC / "impl/basic_api" / name.str()};
  } else if (name.consume_front("interface/")) {
    places = {ascendC / "include/basic_api" / name.str()};
  } else if (const fs::path groups = ascendC / "include/adv_api";
             name.consume_front("lib/") && name.contains('/') && !isRegularFile(groups / name.str())) {
    for (const fs::path& group : entriesOf(groups)) places.push_back(group / name.rsplit('/').second.str());
  }
  const auto found = llvm::find_if(places, [](const fs::path& place) { return isRegularFile(place); });
  return found != places.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace

KernelIncludes includesOf(const fs::path& kernelFile, const Project& project, const Target& target,
                          const fs::path& ascendC) {
  static const llvm::Regex kInclude(R"re(#[ \t]*include[ \t]*"([^"]+)")re");
  KernelIncludes includes{{kernelFile}};
  for (size_t next = 0; next < includes.files.size(); ++next) {
    const fs::path includer = includes.files[next];
    for (const Words& match : matchesOf(kInclude, sourceText(includer))) {
      const std::string& name = match[1];
      fs::path file = includer.parent_path() / name;
      if (const std::optional<fs::path> header = headerOfOlderName(name, ascendC))
        includes.redirected.try_emplace(name, *header);
      if (!isRegularFile(file)) {
        const std::vector<fs::path> places = placesFor(name, project);
        const auto found = llvm::find_if(places, [](const fs::path& place) { return isRegularFile(place); });
        if (found == places.end()) continue;
        file = *found;
        includes.redirected.try_emplace(name, file.lexically_normal());
      }
      file = file.lexically_normal();
      if (!llvm::is_contained(includes.files, file)) includes.files.push_back(file);
    }
  }
  std::erase_if(includes.files, [&](const fs::path& file) {
    return file != kernelFile &&
           target.excludes(file.lexically_relative(project.repository->root()).parent_path());
  });
  return includes;
}

}  // namespace npusan::op
