// npusan-op FOLDER: does the work of `npusan op`. It reads its request from the folder, and leaves the result
// there.
#include <llvm/Support/Threading.h>

#include <csignal>

#include "operators/base/interruption.h"
#include "operators/package/package.h"
#include "operators/sweep/runs.h"
#include "operators/sweep/sweep.h"
#include "recorder/dump/messages.h"

namespace npusan::op {
namespace {

std::vector<const Definition*> chosenOperators(const OperatorRequest& request, const HostLibrary& host,
                                               const Target& target) {
  std::vector<const Definition*> chosen;
  Words types;
  for (const Definition& definition : host.server->definitions()) {
    types.push_back(definition.type);
    if (request.type.empty() || foldedName(request.type) == foldedName(definition.type))
      chosen.push_back(&definition);
  }
  if (types.empty())
    throw UsageError(
        fmt::format("{} is no operator project: no source in op_host has OP_ADD", request.folder));
  if (chosen.empty())
    throw UsageError(fmt::format("{} has no operator {}; it has {}", request.folder, request.type,
                                 fmt::join(types, ", ")));
  const Definition& first = *chosen.front();
  std::erase_if(chosen, [&](const Definition* each) {
    return !llvm::is_contained(each->computeUnits, target.computeUnit);
  });
  if (chosen.empty()) {
    throw UsageError(fmt::format("{} is not defined for {}, but for: {}; choose the chip with --soc",
                                 first.type, target.computeUnit, fmt::join(first.computeUnits, ", ")));
  }
  if (chosen.size() > 1 && !(request.inputs.empty() && request.outputs.empty() && request.attributes.empty()))
    throw UsageError(fmt::format("{} has the operators {}; say with --name which the case is for",
                                 request.folder, fmt::join(types, ", ")));
  for (const Definition* each : chosen) {
    if (!each->hasTiling)
      throw UsageError(fmt::format("no source of the project registers a tiling function for {}{}{}",
                                   each->type, host.leftOut.empty() ? "" : "; ", host.leftOut));
  }
  return chosen;
}

// Builds and runs start in other folders.
void anchorFoldersOfEnvironment() {
  for (const char* variable : {"TMPDIR", "XDG_CACHE_HOME"}) {
    if (const char* folder = std::getenv(variable); folder != nullptr && *folder != '\0')
      setenv(variable, fs::absolute(folder).c_str(), 1);
  }
}

OperatorResult check(const OperatorRequest& request, const fs::path& scratch) {
  const Repository repository(request.folder);
  const std::vector<CaseFile> caseFiles(request.caseFiles.begin(), request.caseFiles.end());
  catchInterruptions();
  Jobs jobs(request.jobs != 0 ? request.jobs : llvm::hardware_concurrency().compute_thread_count());
  Progress progress(request.progressMilliseconds < 0
                        ? std::nullopt
                        : std::optional(static_cast<double>(request.progressMilliseconds) / 1000));
  Words macros;
  for (const std::string& macro : request.macros) macros.push_back("-D" + macro);
  Workshop workshop(Target(findSoc(request.soc).value_or(defaultSoc(kDefaultChip))), scratch, macros, jobs,
                    progress);
  workshop.forDebugger = request.debug;
  const HostLibrary host = buildHostLibrary(repository.subject(), workshop);
  const std::vector<const Definition*> operators = chosenOperators(request, host, workshop.target);

  OperatorResult result;
  std::vector<std::pair<u64, Launch>> launches;
  const double seconds =
      static_cast<double>(request.budgetMilliseconds) / 1000 / static_cast<double>(operators.size());
  try {
    for (const Definition* definition : operators) {
      Subject subject(request, caseFiles, repository.subject(), host, *definition, workshop);
      sweepOperator(subject, seconds, progress, result, launches);
    }
  } catch (const std::exception&) {
    // Once it is interrupted, nothing is built and every case is refused.
    if (!interrupted()) throw;
  }
  progress.erase();
  if (result.operators.empty() && !interrupted())
    throw UsageError(
        fmt::format("no case of {} is for {}", fmt::join(request.caseFiles, ", "), operators.front()->type));
  std::ranges::sort(launches, {}, [](const auto& entry) { return entry.first; });
  LaunchList last;
  std::set<std::string> names;
  for (const auto& [size, launch] : launches) {
    if (names.insert(launch.name).second) last.launches.push_back(launch);
  }
  result.command = launcherCommand(last, scratch / "last.list", workshop);
  return result;
}

}  // namespace
}  // namespace npusan::op

int main(int argc, char** argv) try {
  using namespace npusan;
  using namespace npusan::op;
  anchorFoldersOfEnvironment();
  if (argc > 2 && StringRef(argv[1]) == "package") return servePackage(Words(argv + 2, argv + argc)), 0;
  if (argc != 2) throw UsageError("this program is for `npusan op`");
  const fs::path scratch = argv[1];
  std::signal(SIGXFSZ, [](int /*signal*/) {});  // so that the write fails, as on a full disk
  // The options of the command line are the only ones for its trials.
  unsetenv(environment::kOptions);
  unsetenv("GITHUB_STEP_SUMMARY");
  OperatorResult result;
  try {
    result = check(decoded<OperatorRequest>(readFile(scratch / kOperatorRequestFile)), scratch);
  } catch (const std::bad_alloc&) {
    result.error = "out of memory";
  } catch (const std::exception& error) {
    if (!interrupted()) result.error = error.what();
  }
  if (interrupted())
    result.gaps.insert(result.gaps.begin(), causeOfInterruption() + ", so the search was cut short");
  writeWhole(scratch / kOperatorResultFile, encoded(result));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "npusan-op: {}\n", error.what());
  return 1;
}
