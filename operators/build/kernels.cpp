#include "operators/build/kernels.h"

#include "operators/base/element_types.h"

namespace npusan::op {
namespace {

// Deep enough for the ../ of any include. Through /proc, every operator has the same command line, and so
// shares the precompiled library.
constexpr const char* kRedirections = "a/b/c/d/e/f";

std::string structText(const TilingStruct& tiling) {
  std::string text = fmt::format("struct {} {{\n", tiling.name);
  for (const TilingField& field : tiling.fields)
    text += fmt::format("  {} {}{};\n", field.type, field.name,
                        field.count == 0 ? "" : fmt::format("[{}]", field.count));
  return text + "};\n";
}

std::string_view coresOf(StringRef kernelType) {
  if (kernelType.empty()) return "";
  if (kernelType.contains("AIC_1_1")) return "__mix__(1, 1)";
  if (kernelType.contains("AIC_1_2")) return "__mix__(1, 2)";
  return kernelType.contains("AIC_") ? "__cube__" : "__vector__";
}

std::string entryOf(const KernelMarkers& markers, const Definition& definition, const fs::path& file) {
  for (const std::string& name : {definition.entry, definition.type, file.stem().native()}) {
    for (const std::string& entry : markers.entries) {
      if (foldedName(entry) == foldedName(name)) return entry;
    }
  }
  if (markers.entries.size() == 1) return markers.entries.front();
  throw UsageError(
      fmt::format("{} has no __global__ function that is named after {}", file.native(), definition.type));
}

}  // namespace

Kernels::Kernels(const Project& project, const Definition& definition, Workshop& workshop)
    : project_(project),
      definition_(definition),
      workshop_(workshop),
      settings_(kernelSettingsOf(project, definition, workshop.target)),
      includes_(includesOf(settings_.file, project, workshop.target, workshop.toolkit / "asc")),
      folder_(workshop.scratch / ("kernel-" + definition.type)) {
  for (const fs::path& file : includes_.files) text_ += sourceText(file);
  for (u32 row = 0;
       row < (definition.inputs.empty() ? definition.outputs : definition.inputs).at(0).types.size(); ++row)
    rowMacros_.push_back(macrosOfRow(row));
  static const llvm::Regex kConstantUse(
      "^[ \t]*#[ \t]*(el)?if.*TILING_KEY_(VAR|IS)|constexpr[^;{]*TILING_KEY_(VAR|IS)", llvm::Regex::Newline);
  needsConstantKey_ = llvm::any_of(llvm::split(text_, '\n'), [](StringRef line) {
    return line.contains("TILING_KEY_") && kConstantUse.match(line);
  });
  hasDeterministicMode_ = StringRef(text_).contains("DETERMINISTIC_MODE");
  fs::create_directories(folder_ / kRedirections);
  for (const auto& [name, file] : includes_.redirected) {
    const fs::path redirection = (folder_ / kRedirections / name).lexically_normal();
    if (!redirection.native().starts_with(folder_.native())) continue;
    fs::create_directories(redirection.parent_path());
    writeWhole(redirection, includeOf(file));
  }
}

// Only those that the source names, so that rows which differ in no other share a build.
std::string Kernels::macrosOfRow(u32 row) const {
  std::string macros;
  std::set<std::string> named;
  for (const Port& port : llvm::concat<const Port>(definition_.inputs, definition_.outputs)) {
    std::string name = StringRef(port.name).upper();
    if (!named.insert(name).second) name += "_REF";
    const ElementType* type = findElementType(port.types[row]);
    if (type != nullptr && StringRef(text_).contains("DTYPE_" + name))
      macros += fmt::format("#define DTYPE_{0} {1}\n#define ORIG_DTYPE_{0} {2}\n", name, type->inKernel,
                            type->enumerator);
    if (StringRef(text_).contains("FORMAT_" + name))
      macros += fmt::format("#define FORMAT_{} {}\n", name, port.formats[row]);
  }
  return macros;
}

std::string Kernels::macrosOf(KernelChoice choice) const {
  std::string macros = rowMacros_[choice.row];
  if (needsConstantKey_) macros += fmt::format("#define NPUSAN_CONSTANT_KEY {}UL\n", choice.key);
  if (hasDeterministicMode_ && choice.deterministic)
    macros += "#undef DETERMINISTIC_MODE\n#define DETERMINISTIC_MODE 1\n";
  return macros;
}

Step Kernels::stepFor(const std::string& source, const Words& options, std::string suffix) const {
  Words command = {workshop_.installed.prefix / "bin/npusan-cc",
                   "--sanitizer",
                   "--ascendc",
                   workshop_.toolkit,
                   fmt::format("--npu-arch={}", architectureOf(workshop_.target.soc.chip)),
                   "-std=c++17",
                   "-w",
                   "-DDETERMINISTIC_MODE=0",
                   fmt::format("-I/proc/self/cwd/{}", kRedirections)};
  for (const Words* more : {&options, &settings_.options, &workshop_.macros})
    llvm::append_range(command, *more);
  command.push_back(workshop_.cache.fileWith(source, ".asc"));
  std::string redirections;
  for (const auto& [name, file] : includes_.redirected) redirections += name + includeOf(file);
  return {command, std::move(suffix), folder_, redirections};
}

const KernelMarkers& Kernels::markersOf(KernelChoice choice) {
  const std::string macros = macrosOf(choice);
  if (const auto known = markers_.find(macros); known != markers_.end()) return known->second;
  const std::string source = fmt::format(
      "{}#include <npusan_operator.h>\n#include <kernel_operator.h>\n"
      "#define NPUSAN_IS_BUILT(key) 1\n{}{}",
      macros, kMarkerMacros, includeOf(settings_.file));
  const Words options = {"-E", "--npusan-own-sources=" + project_.repository->root().native()};
  const fs::path preprocessed =
      workshop_.buildOne(stepFor(source, options, ".ii"), "the kernel of " + definition_.type);
  return markers_[macros] = markersIn(readFile(preprocessed), project_.repository->root());
}

bool Kernels::lacks(KernelChoice choice) const {
  const auto known = markers_.find(macrosOf(choice));
  return known != markers_.end() && !known->second.keys.empty() && !known->second.keys.contains(choice.key);
}

std::set<u64> Kernels::declaredKeys() const {
  std::set<u64> keys = needsConstantKey_ ? keysNamedIn(text_) : std::set<u64>();
  for (const auto& [macros, markers] : markers_) keys.insert(markers.keys.begin(), markers.keys.end());
  return keys;
}

std::vector<Kernels::Build> Kernels::plan(const std::vector<KernelChoice>& needed,
                                          const std::vector<KernelChoice>& wanted, u32 mostBuilds) {
  std::vector<Build> builds;
  std::map<std::string, size_t> places;
  std::set<KernelChoice> choices(wanted.begin(), wanted.end());
  choices.insert(needed.begin(), needed.end());
  for (const KernelChoice choice : choices) {
    const auto [place, added] = places.try_emplace(macrosOf(choice), builds.size());
    if (added) builds.emplace_back();
    builds[place->second].keys.insert(choice.key);
    builds[place->second].served.push_back(choice);
    builds[place->second].needed |= llvm::is_contained(needed, choice);
  }
  std::set<u64> covered;
  const auto claim = [&covered](const Build& build) {
    return std::pair(build.needed,
                     llvm::count_if(build.keys, [&covered](u64 key) { return !covered.contains(key); }));
  };
  std::vector<Build> chosen;
  for (u32 count = 0; !builds.empty(); ++count) {
    const auto best = std::ranges::max_element(builds, {}, claim);
    if (count >= mostBuilds && !best->needed) break;
    covered.insert(best->keys.begin(), best->keys.end());
    // A library has one kernel, which has one type.
    std::map<std::string, Build> byType;
    for (const KernelChoice choice : best->served) {
      const KernelMarkers& markers = markersOf(choice);
      if (lacks(choice)) continue;
      const std::string type = markers.kernelTypeOf(choice.key);
      Build& part = byType.try_emplace(type, type).first->second;
      part.keys.insert(choice.key);
      part.served.push_back(choice);
    }
    llvm::append_range(chosen, llvm::make_second_range(byType));
    builds.erase(best);
  }
  return chosen;
}

std::string Kernels::sourceOf(const Build& build) {
  const KernelMarkers& markers = markersOf(build.served.front());
  const std::string entry = entryOf(markers, definition_, settings_.file);
  const size_t tensors = definition_.inputs.size() + definition_.outputs.size() +
                         (llvm::any_of(definition_.outputs, std::mem_fn(&Port::kernelSetsShape)) ? 1 : 0);
  std::string arguments;
  for (size_t i = 0; i < tensors; ++i) arguments += fmt::format("tensors[{}], ", i);
  arguments += "workspace, tiling";
  std::string call = markers.templates.empty() ? fmt::format("{}({});", entry, arguments) : "";
  // The instructions of all keys decide the type of a kernel that states none.
  std::string isBuilt = build.kernelType.empty() ? "true" : "false";
  for (const u64 key : build.keys) {
    isBuilt += fmt::format(" || (key) == {}UL", key);
    if (!markers.templates.empty())
      call += fmt::format("if (operands.key == {}UL) {}<{}>({}); ", key, entry,
                          markers.templates.at(key).arguments, arguments);
  }

  std::string source = fmt::format(
      "#define NPUSAN_KERNEL {}\n#define NPUSAN_TENSORS {}\n#define NPUSAN_CORES {}\n#define "
      "NPUSAN_CALL_ENTRY {}\n"
      "#define NPUSAN_IS_BUILT(key) ({})\n#define NPUSAN_TILING_STRUCT {}\n"
      "#ifndef __NPU_HOST__\n{}#include <npusan_operator.h>\n",
      entry, tensors, coresOf(build.kernelType), call, isBuilt,
      markers.tilingStruct.empty() ? definition_.defaultStruct : markers.tilingStruct,
      macrosOf(build.served.front()));
  // With REGISTER_TILING_DEFAULT, the kernel's own headers have the structs.
  if (markers.tilingStruct.empty()) {
    for (const TilingStruct& tiling : definition_.tilingStructs) source += structText(tiling);
  }
  return source + includeOf(settings_.file) + "#endif\n#include <npusan_operator_entry.h>\n";
}

Words Kernels::build(const std::vector<KernelChoice>& needed, const std::vector<KernelChoice>& wanted,
                     u32 mostBuilds) {
  const std::vector<Build> builds = plan(needed, wanted, mostBuilds);
  std::vector<Step> steps;
  for (const Build& build : builds) {
    // The optimiser would take longer than it saves: the time of a launch goes to the model.
    Words options = {"-O0",
                     "-shared",
                     "-fPIC",
                     "-fuse-ld=lld",
                     "-DASCENDC_TPL_KERNEL",
                     "--npusan-own-sources=" + project_.repository->root().native()};
    if (coresOf(build.kernelType).starts_with("__mix__") || build.kernelType.empty())
      options.emplace_back("-D__MIX_CORE_MACRO__=1");
    if (workshop_.forDebugger) options.emplace_back("-g");
    steps.push_back(stepFor(sourceOf(build), options, ".so"));
  }
  Words failures;
  for (const auto& [build, product] :
       llvm::zip(builds, workshop_.build(steps, "the kernel of " + definition_.type))) {
    if (product.file.empty()) {
      failures.push_back(fmt::format("cannot compile the kernel of {} for tiling key {}:\n{}",
                                     definition_.type, fmt::join(build.keys, ", "),
                                     firstErrorIn(product.messages)));
    } else {
      for (const KernelChoice choice : build.served) libraries_[choice] = product.file;
    }
  }
  if (libraries_.empty() && !failures.empty()) throw UsageError(failures.front());
  return failures;
}

const fs::path* Kernels::libraryOf(KernelChoice choice) const {
  const auto found = libraries_.find(choice);
  return found != libraries_.end() ? &found->second : nullptr;
}

}  // namespace npusan::op
