#include "operators/package/package.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Threading.h>

#include "operators/build/host_compiler.h"
#include "operators/build/kernels.h"
#include "operators/package/aclnn_source.h"
#include "operators/tiling/server.h"
#include "recorder/chip/operator_names.h"

namespace npusan::op {
namespace {

// A product for each of these compute units that has a model. The one that programs get by default comes
// first.
std::vector<Soc> productsAmong(const Words& units) {
  std::vector<Soc> candidates = {defaultSoc(kDefaultChip)};
  for (const ChipInfo& chip : kChips) {
    candidates.push_back(defaultSoc(chip.chip));
    for (const npusan::Product& product : chip.products) {
      if (const std::optional<Soc> soc = findSoc(product.name)) candidates.push_back(*soc);
    }
  }
  std::set<std::string> wanted(units.begin(), units.end());
  std::vector<Soc> products;
  for (const Soc& soc : candidates) {
    if (wanted.erase(computeUnitOf(soc)) > 0) products.push_back(soc);
  }
  if (products.empty())
    throw UsageError(fmt::format("npusan models no chip of ASCEND_COMPUTE_UNIT: {}", fmt::join(units, ", ")));
  return products;
}

class Packager {
 public:
  explicit Packager(fs::path scratch) : scratch_(std::move(scratch)) {}

  void writeCalls(const std::string& toolkit, const fs::path& folder, const std::string& bridgeFunction,
                  const Words& units, llvm::ArrayRef<std::string> sources,
                  llvm::ArrayRef<std::string> options) {
    const std::vector<Soc> products = productsAmong(units);
    Workshop workshop = workshopFor(toolkit, products.front());
    const Words bridge = bridgeObjects(workshop);
    const fs::path library = linkDefinitions(workshop, bridge, sources, options);
    fs::create_directories(folder);
    for (const auto& [definition, product] : definitionsIn(library, products)) {
      const AclnnFiles files = aclnnFilesOf(definition, bridgeFunction);
      writeIfOther(folder / (files.stem + ".h"), files.header);
      writeIfOther(folder / (files.stem + ".cpp"), files.source);
    }
    for (const auto& [number, object] : llvm::enumerate(bridge))
      writeIfOther(folder / fmt::format("npusan_bridge{}.o", number), readFile(object));
    writeIfOther(
        folder / "npusan_bridge.cpp",
        fmt::format(
            "extern \"C\" const char {1}[];\n"
            "extern \"C\" __attribute__((visibility(\"default\"))) const void* {0}() {{ return {1}; }}\n",
            bridgeFunction, kBridgeSymbol));
    writeIfOther(folder / "op_proto.cc",
                 "// Prototypes are for the graph engine, which npusan does not have.\n");
  }

  // Each operator for one chip. Those for the others are built when they are first called.
  void buildKernels(const fs::path& library) {
    const Notes notes(library);
    for (const auto& [definition, soc] :
         definitionsIn(library, productsAmong(notes.package.valuesOf("COMPUTE_UNITS")))) {
      const Port& port = (definition.inputs.empty() ? definition.outputs : definition.inputs).at(0);
      for (u32 row = 0; row < port.types.size(); ++row) buildRow(notes, definition, soc, {row, 0}, true);
    }
  }

  fs::path buildKernel(const fs::path& library, const Soc& soc, const std::string& type,
                       KernelChoice choice) {
    for (const auto& [definition, product] : definitionsIn(library, {soc})) {
      if (definition.type == type) return buildRow(Notes(library), definition, soc, choice, false);
    }
    throw UsageError(fmt::format("{} has no operator {}", library.native(), type));
  }

 private:
  // The calls of CMake that operator_package.cmake has written beside a host library.
  struct Notes {
    explicit Notes(const fs::path& library) : calls(readCMakeFile(library.native() + ".kernels").commands) {
      if (calls.empty())
        throw UsageError(fmt::format("{}.kernels is missing; install the package again", library.native()));
      package = calls.front();
      for (const CMakeCommand& call : calls) {
        for (const std::string& folder : call.valuesOf("SRC_BASE")) kernelFolder = folder;
      }
      if (kernelFolder.empty()) throw UsageError("the package has no npu_op_kernel_library");
      ownSources = package.valuesOf("SOURCE_PATH").at(0);
      if (*kernelFolder.lexically_relative(ownSources).begin() == "..")
        ownSources = (kernelFolder / "..").lexically_normal().parent_path();
    }

    std::vector<CMakeCommand> calls;
    CMakeCommand package;
    fs::path kernelFolder;
    fs::path ownSources;  // any file outside is a library's
  };

  static void writeIfOther(const fs::path& file, const std::string& text) {
    if (!isRegularFile(file) || readFile(file) != text) writeWhole(file, text);
  }

  // Each operator with the first of the products that it is defined for.
  static std::vector<std::pair<Definition, Soc>> definitionsIn(const fs::path& library,
                                                               const std::vector<Soc>& products) {
    std::vector<std::pair<Definition, Soc>> found;
    std::set<std::string> types;
    for (const Soc& soc : products) {
      const TilingServer server(library, Target(soc));
      for (const Definition& definition : server.definitions()) {
        if (llvm::is_contained(definition.computeUnits, computeUnitOf(soc)) &&
            types.insert(definition.type).second)
          found.emplace_back(definition, soc);
      }
    }
    return found;
  }

  static fs::path linkDefinitions(Workshop& workshop, const Words& bridge,
                                  llvm::ArrayRef<std::string> sources, llvm::ArrayRef<std::string> options) {
    std::vector<Step> steps;
    for (const std::string& source : sources) {
      Words& command =
          steps.emplace_back(hostCompiler(workshop, "gnu++17"), ".o", fs::current_path()).command;
      llvm::append_range(command, options);
      llvm::append_range(command, Words{"-c", source});
    }
    Words command = hostLinker(workshop);
    llvm::append_range(command, bridge);
    for (const auto& [source, product] : llvm::zip(sources, workshop.build(steps, "host code"))) {
      if (product.file.empty())
        throw UsageError(fmt::format("cannot compile {}:\n{}", source, firstErrorIn(product.messages)));
      command.push_back(product.file);
    }
    return workshop.buildOne({command, ".so"}, "the host library");
  }

  Workshop workshopFor(const std::string& toolkit, const Soc& soc) {
    setenv("ASCEND_HOME_PATH", toolkit.c_str(), 1);
    return {Target(soc), scratch_, {}, jobs_, progress_};
  }

  // A row's keys are built together, so that a call finds in the cache what the package's build has left
  // there.
  fs::path buildRow(const Notes& notes, const Definition& definition, const Soc& soc, KernelChoice choice,
                    bool needsAll) {
    Workshop workshop = workshopFor(notes.package.valuesOf("TOOLKIT_PATH").at(0), soc);
    const Repository repository(notes.ownSources, notes.kernelFolder, notes.calls);
    Kernels kernels(repository.subject(), definition, workshop);
    std::vector<KernelChoice> choices;
    for (const u64 key : kernels.keysOfRow(choice.row))
      choices.push_back({choice.row, key, choice.deterministic});
    if (choices.empty() || !needsAll) choices.push_back(choice);
    const Words failures = kernels.build(choices, {}, 0);
    const fs::path* library = kernels.libraryOf(choice);
    if (!failures.empty() && (needsAll || library == nullptr)) throw UsageError(failures.front());
    return library != nullptr ? *library : fs::path();
  }

  fs::path scratch_;
  Jobs jobs_{llvm::hardware_concurrency().compute_thread_count()};
  Progress progress_{0};
};

}  // namespace

void servePackage(llvm::ArrayRef<std::string> request) {
  llvm::SmallString<128> scratch;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("npusan-package", scratch))
    throw std::system_error(error, "cannot make a temporary folder");
  const auto tidy = llvm::make_scope_exit([&scratch] {
    std::error_code ignored;
    fs::remove_all(scratch.c_str(), ignored);
  });
  Packager packager(scratch.c_str());
  const size_t options = llvm::find(request, "--") - request.begin();
  if (options > 5 && options < request.size() && request[0] == "calls") {
    packager.writeCalls(request[1], request[2], request[3], partsOf(request[4], ';'),
                        request.slice(5, options - 5), request.drop_front(options + 1));
  } else if (request.size() == 2 && request[0] == "kernels") {
    packager.buildKernels(request[1]);
  } else if (request.size() == 9 && request[0] == "kernel") {
    const KernelChoice choice{static_cast<u32>(std::stoul(request[4])), std::stoull(request[5]),
                              request[6] == "1"};
    writeWhole(request[8],
               packager.buildKernel(request[1], findSoc(request[2]).value(), request[3], choice).native());
  } else {
    throw UsageError("this program is for npusan's CMake functions");
  }
}

}  // namespace npusan::op
