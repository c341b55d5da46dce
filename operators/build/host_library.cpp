#include "operators/build/host_library.h"

#include <llvm/Demangle/Demangle.h>

#include <set>

#include "operators/build/host_compiler.h"

namespace npusan::op {
namespace {

// Branches of the standard library and of the vendor's headers would only blur those of the operator.
constexpr const char* kUntraced =
    "fun:_ZNS[tsa]*\nfun:_ZNKS[tsa]*\nfun:_ZSt*\nfun:_ZN9__gnu_cxx*\nfun:_ZN4gert*\n"
    "fun:_ZNK4gert*\nfun:*FieldHandler*\n";

constexpr const char* kCommonHeaders[] = {"algorithm",
                                          "cmath",
                                          "functional",
                                          "iostream",
                                          "map",
                                          "memory",
                                          "numeric",
                                          "set",
                                          "sstream",
                                          "string",
                                          "vector",
                                          "unordered_map",
                                          "register/op_def_registry.h",
                                          "register/tilingdata_base.h"};

struct HostSource {
  fs::path file;
  const Project* owner;  // whose include folders it gets
};

// A pattern for the name in its definition. A table of virtual functions goes with any method of its class.
std::string spellingOf(const std::string& symbol) {
  std::string demangled = llvm::demangle(symbol);
  demangled = replaceAll(replaceAll(demangled, "[abi:cxx11]", ""), "(anonymous namespace)", "");
  const StringRef name =
      StringRef(demangled).take_until([](char letter) { return letter == '(' || letter == '<'; });
  const StringRef last = name.substr(name.find_last_of(": ") + 1);
  if (name.starts_with("vtable") || name.starts_with("typeinfo")) return last.str() + "::";
  const StringRef outer = name.drop_back(last.size()).rtrim(':');
  const StringRef scope = outer.substr(outer.find_last_of(": ") + 1);
  return fmt::format("({}::|[ \t*&]){}", scope.str(), last.str());
}

class HostBuilder {
 public:
  HostBuilder(const Project& project, Workshop& workshop) : project_(project), workshop_(workshop) {}

  HostLibrary build() {
    std::vector<HostSource> own = sourcesOf(project_);
    std::erase_if(own, [this](const HostSource& source) { return isForOtherChip(source); });
    if (own.empty())
      throw UsageError(fmt::format("{} has no C++ source", (project_.folder / "op_host").native()));
    precompile();
    objects_ = bridgeObjects(workshop_);
    compile(own, true);
    HostLibrary library{link()};
    if (addRegistrations(library.server->definitions())) library.server = link();
    library.sources = compiled_;
    library.leftOut = leftOut_;
    return library;
  }

 private:
  static std::vector<HostSource> sourcesOf(const Project& project) {
    std::vector<HostSource> sources;
    for (const fs::path& file : project.hostSources()) sources.push_back({file, &project});
    return sources;
  }

  bool isForOtherChip(const HostSource& source) const {
    const Target& target = workshop_.target;
    for (const CMakeCommand& command : source.owner->commands) {
      const Words units = command.valuesOf("COMPUTE_UNIT");
      const Words folders = command.valuesOf("TILING_DIR");
      for (const auto& [unit, folder] : llvm::zip(units, folders)) {
        if (unit == target.computeUnit && folder == source.file.parent_path().filename()) return false;
      }
    }
    return target.excludes(source.file.lexically_relative(project_.repository->root()));
  }

  Words operatorClang() const {
    Words command = hostCompiler(workshop_, "gnu++17");
    llvm::append_range(command, workshop_.macros);
    llvm::append_range(command, Words{"-gline-tables-only", "-ffunction-sections", "-fdata-sections"});
    return command;
  }

  void precompile() {
    // Projects rely on an older log/log.h, which brought in the log's modules.
    std::string text = "#include <base/log_types.h>\n";
    for (const char* header : kCommonHeaders) text += fmt::format("#include <{}>\n", header);
    Words command = operatorClang();
    // The cache goes by contents. With timestamps, #pragma once would not know a header that has been
    // touched.
    llvm::append_range(command, Words{"-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp",
                                      "-xc++-header", workshop_.cache.fileWith(text, ".h")});
    precompiled_ = workshop_.buildOne({command, ".pch"}, "the headers for host code");
  }

  // A source of another project that fails is left out, as it may have been chosen by a mere likeness of
  // names.
  bool compile(const std::vector<HostSource>& sources, bool required) {
    std::vector<Step> steps;
    for (const HostSource& source : sources) {
      Words& command = steps.emplace_back(operatorClang(), ".o").command;
      for (const fs::path& folder : source.owner->hostIncludeFolders())
        command.push_back("-I" + folder.native());
      llvm::append_range(command, Words{"-include-pch", precompiled_, "-Xclang", "-fno-validate-pch",
                                        "-fsanitize-coverage=trace-pc-guard,trace-cmp,trace-div",
                                        "-fsanitize-coverage-ignorelist=" +
                                            workshop_.cache.fileWith(kUntraced, ".txt").native(),
                                        "-c", source.file});
      tried_.insert(source.file);
    }
    for (const auto& [source, product] : llvm::zip(sources, workshop_.build(steps, "host code"))) {
      if (product.file.empty()) {
        const std::string failure =
            fmt::format("cannot compile {}:\n{}", source.file.native(), firstErrorIn(product.messages));
        if (required) throw UsageError(failure);
        if (leftOut_.empty()) leftOut_ = failure;
        continue;
      }
      objects_.push_back(product.file);
      compiled_.push_back(source.file);
    }
    return !sources.empty();
  }

  std::vector<HostSource> untriedSources(const std::vector<const Project*>& projects) const {
    std::vector<HostSource> sources;
    for (const Project* project : projects) llvm::append_range(sources, sourcesOf(*project));
    std::erase_if(sources, [this](const HostSource& source) {
      return tried_.contains(source.file) || isForOtherChip(source);
    });
    return sources;
  }

  // Tiling, its templates and shape inference may be registered in the folder of another operator.
  bool addRegistrations(const std::vector<Definition>& definitions) {
    bool added = false;
    for (const Definition& definition : definitions) {
      const llvm::Regex registers(R"((IMPL_OP|REGISTER_[A-Z_]*TEMPLATE)[A-Z_]*\([ \n]*"?)" + definition.type +
                                  R"("?[ ,)])");
      const bool complete = definition.hasTiling && definition.infersShapes;
      std::vector<HostSource> sources =
          untriedSources(complete ? project_.withDependencies() : project_.repository->all());
      std::erase_if(sources, [&](const HostSource& source) {
        return !StringRef(readFile(source.file)).contains(definition.type) ||
               !registers.match(sourceText(source.file));
      });
      added |= compile(sources, false);
    }
    return added;
  }

  bool addDefinitions(const Words& symbols) {
    std::vector<const Project*> projects = project_.withDependencies();
    for (const Project* project : project_.repository->all()) {
      if (project->folder.parent_path() == project_.folder.parent_path() &&
          project->folder.filename() == "common")
        projects.push_back(project);
    }
    std::vector<HostSource> sources = untriedSources(projects);
    for (const fs::path& file : project_.repository->commonSources()) {
      if (!tried_.contains(file)) sources.push_back({file, &project_});
    }
    std::set<std::string> spellings;
    for (const std::string& symbol : symbols) spellings.insert(spellingOf(symbol));
    std::erase_if(sources, [&](const HostSource& source) {
      return llvm::none_of(spellings,
                           [&](const std::string& spelling) { return defines(source.file, spelling); });
    });
    return compile(sources, false);
  }

  // A definition begins in the first column, as calls do not.
  static bool defines(const fs::path& file, const std::string& spelling) {
    const StringRef text = sourceText(file);
    if (!text.contains(StringRef(spelling).substr(StringRef(spelling).rfind(')') + 1))) return false;
    const std::string end = spelling.ends_with(':') ? "" : "[ ]*[(=;{[]";
    return llvm::Regex("^([A-Za-z][^(=]*)?" + spelling + end, llvm::Regex::Newline).match(text);
  }

  Step linkStep(const Words& more) const {
    const fs::path exports =
        workshop_.cache.fileWith(fmt::format("{{ global: {}; local: *; }};\n", kBridgeSymbol), ".map");
    Words command = hostLinker(workshop_);
    llvm::append_range(command, Words{"-Wl,--gc-sections", "-Wl,--allow-multiple-definition", "-Xlinker",
                                      "--version-script=" + exports.native()});
    llvm::append_range(command, objects_);
    llvm::append_range(command, more);
    return {command, ".so"};
  }

  Words undefinedSymbols() {
    static const llvm::Regex kUndefined("undefined (hidden )?symbol: ([A-Za-z0-9_$.]+)");
    Words command = linkStep({"-Wl,-z,defs,--no-demangle,--error-limit=0", "-o", "/dev/null"}).command;
    Words symbols;
    for (const Words& match : matchesOf(kUndefined, workshop_.jobs.run(command).output)) {
      if (!match[2].starts_with("__sanitizer_cov")) symbols.push_back(match[2]);
    }
    return symbols;
  }

  // What is still undefined belongs to other chips, or to closed libraries.
  std::unique_ptr<TilingServer> link() {
    Words symbols;
    while (!(symbols = undefinedSymbols()).empty() && addDefinitions(symbols)) continue;
    std::string standIns = fmt::format("void {}(void);\n", kMissingCodeHook);
    for (const std::string& symbol : symbols)
      standIns += fmt::format("void {}(void) {{ {}(); }}\n", symbol, kMissingCodeHook);
    const Step step = linkStep({"-fPIC", "-xc", workshop_.cache.fileWith(standIns, ".c")});
    return std::make_unique<TilingServer>(workshop_.buildOne(step, "the host library"), workshop_.target);
  }

  const Project& project_;
  Workshop& workshop_;
  fs::path precompiled_;
  Words objects_;
  std::vector<fs::path> compiled_;
  std::set<fs::path> tried_;
  std::string leftOut_;
};

}  // namespace

HostLibrary buildHostLibrary(const Project& project, Workshop& workshop) {
  return HostBuilder(project, workshop).build();
}

}  // namespace npusan::op
