#include "tests/fuzz/harness.h"

#include <sys/mman.h>

#include "host_analyzer/base/words.h"
#include "host_analyzer/commands/requested_reports.h"

namespace npusan::fuzz {
namespace {

std::string pathOf(int fd) { return "/proc/self/fd/" + std::to_string(fd); }

}  // namespace

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

void requireSafeOnTerminal(std::string_view text) {
  const std::string line = replaceAll(std::string(text), "\n", " ");
  require(printable(line) == line, "output is valid UTF-8, with no control but the line feed");
}

ExitStatus runOn(std::string_view bytes, const std::function<ExitStatus(const std::string& path)>& command) {
  const FileDescriptor input(memfd_create("input", 0));
  writeAll(input.get(), bytes, "the input");
  const FileDescriptor output(memfd_create("output", 0));
  dup2(output.get(), STDOUT_FILENO);
  ExitStatus status = ExitStatus::BadUsage;
  try {
    status = command(pathOf(input.get()));
  } catch (const UsageError& error) {
    require(*error.what() != '\0', "a refusal names its cause");
  }
  std::fflush(stdout);
  requireSafeOnTerminal(readFile(pathOf(output.get())));
  return status;
}

ExitStatus check(std::string_view dump) {
  // The other formats, and a replay for each barrier, take much longer than the analysis.
  constexpr size_t kRarely = 8;
  const std::vector<std::string> formats = reportFormats();
  const size_t choice = dump.size() / 2 % (kRarely * formats.size());
  CheckOptions options;
  options.analysis.strictInit = dump.size() % 2 == 0;
  options.analysis.leakCheck = options.analysis.unusedMemory = dump.size() % 3 == 0;
  options.redundantSync = choice == formats.size();
  options.reports = {choice < formats.size() ? formats[choice] : "text"};
  options.progressSeconds = 0;
  return runOn(dump, [&](const std::string& path) { return checkCommand({path}, options); });
}

}  // namespace npusan::fuzz
