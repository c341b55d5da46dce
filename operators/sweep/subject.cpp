#include "operators/sweep/subject.h"

namespace npusan::op {
namespace {

bool asksForDeterministicMode(const HostLibrary& library) {
  return llvm::any_of(library.sources, [](const fs::path& file) {
    return StringRef(sourceText(file)).contains("GetDeterministic(");
  });
}

}  // namespace

Subject::Subject(const OperatorRequest& asked, const std::vector<CaseFile>& files, const Project& project,
                 const HostLibrary& library, const Definition& definition, Workshop& shop)
    : request(asked),
      caseFiles(files),
      root(project.repository->root()),
      host(library),
      workshop(shop),
      kernels(project, definition, shop),
      signature(definition, kernels.hasDeterministicMode() || asksForDeterministicMode(library)),
      tiler(signature, *library.server, asked.caseSeconds != 0 ? asked.caseSeconds : kCaseSeconds),
      portLibrary(buildPortLibrary(definition, library, shop)) {}

std::string Subject::shapesOf(const Case& concrete) const {
  Words words = optionsFor(concrete, signature);
  std::erase_if(words, [](StringRef word) { return word.starts_with("--"); });
  return llvm::join(words, " ");
}

std::string Subject::commandFor(const Case& concrete) const {
  Words words = {"npusan", "op", (request.folder.starts_with('-') ? "./" : "") + request.folder};
  if (host.server->definitions().size() > 1) words.insert(words.end(), {"--name", signature.definition.type});
  llvm::append_range(words, workshop.macros);
  llvm::append_range(words, request.checkOptions);
  llvm::append_range(words, optionsFor(concrete, signature));
  return llvm::join(llvm::map_range(words, shellWordOf), " ");
}

// A stated case may be far larger than those of the search, and gets that time for each MiB.
u32 Subject::secondsFor(const Trial& trial) const {
  if (request.caseSeconds != 0) return request.caseSeconds;
  return kCaseSeconds * (trial.sketch.usedSizes() != 0 ? 1 : 1 + (trial.concrete.bytes(signature) >> 20U));
}

Launch Subject::launchOf(const Trial& trial, std::string name) const {
  const Tiled& tiled = trial.answer.tiled;
  const Case& concrete = trial.concrete;
  Launch launch{std::move(name), *kernelOf(trial), portLibrary,          signature.ports(), {},
                tiled.key,       tiled.blocks,     tiled.workspaceBytes, tiled.data};
  launch.limitSeconds = secondsFor(trial);
  i64 shapesFromKernel = 0;
  for (u32 port = 0; port < signature.ports(); ++port) {
    const Port& declared = signature.port(port);
    const bool cleared = declared.hasInitialValue && tiled.setsInitialValues;
    const std::optional<u32> alias = signature.aliasOf(port);
    launch.arguments.push_back({.port = port,
                                .type = declared.types[concrete.row],
                                .tensors = concrete.tensors[alias.value_or(port)],
                                .isList = declared.presence == Presence::List,
                                .uploaded = signature.isInput(port) || cleared,
                                .fill = cleared ? Fill{FillKind::Listed, {0}} : concrete.fills[port],
                                // Only the kernel knows how much of such an output it has written.
                                .downloaded = !signature.isInput(port) && !declared.kernelSetsShape,
                                .sameAs = alias ? static_cast<i32>(*alias) : -1});
    shapesFromKernel += declared.kernelSetsShape ? 1 : 0;
  }
  // For each such output, its rank and its axes.
  if (shapesFromKernel > 0)
    launch.arguments.push_back(
        {signature.ports(), findElementType("uint64")->number, {{shapesFromKernel, 1 + kMostAxes}}});
  return launch;
}

}  // namespace npusan::op
