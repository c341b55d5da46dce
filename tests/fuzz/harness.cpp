#include "tests/fuzz/harness.h"

#include <fcntl.h>
#include <llvm/Support/JSON.h>
#include <sys/mman.h>

#include <fstream>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/input_error.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/compare/commands.h"

namespace npusan::fuzz {
namespace {

struct ScratchFolder {
  ScratchFolder() { require(mkdtemp(path.data()) != nullptr, "there is a temporary folder"); }
  ~ScratchFolder() {
    std::error_code gone;
    std::filesystem::remove_all(path, gone);
  }

  std::string path = std::filesystem::temp_directory_path() / "npusan-fuzz.XXXXXX";
};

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

std::filesystem::path scratchFile(const std::string& name, std::string_view bytes) {
  static const ScratchFolder folder;
  std::filesystem::path file = folder.path + "/" + name;
  create_directories(file.parent_path());
  require(!(std::ofstream(file) << bytes << std::flush).fail(), "the temporary folder has room");
  return file;
}

bool accepts(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const UsageError& error) {
    require(*error.what() != '\0', "a refusal names its cause");
  } catch (const InputError& error) {
    require(*error.what() != ':', "a refusal names the file and the line");
  }
  return false;
}

ExitStatus examine(const std::function<ExitStatus()>& command, Printed printed) {
  // A short dump can rightly have a listing of gigabytes, so the output fills up as a disk does.
  constexpr off_t kRoom = 4 << 20;
  const FileDescriptor output(memfd_create("output", MFD_ALLOW_SEALING));
  require(ftruncate(output.get(), kRoom) == 0 && fcntl(output.get(), F_ADD_SEALS, F_SEAL_GROW) == 0,
          "the output has a limit");
  dup2(output.get(), STDOUT_FILENO);
  ExitStatus status = ExitStatus::BadUsage;
  bool ended = false;
  try {
    ended = accepts([&] { status = command(); });
  } catch (const std::system_error&) {
    require(std::ferror(stdout) != 0, "only a full output fails");
  }
  std::fflush(stdout);
  std::clearerr(stdout);
  const off_t size = lseek(output.get(), 0, SEEK_CUR);
  if (size == kRoom) return status;
  const std::string text = readHead(pathOfDescriptor(output.get()), size);
  requireSafeOnTerminal(text);
  if (ended && printed == Printed::Json)
    require(llvm::expectedToOptional(llvm::json::parse(text)).has_value(), "output is JSON");
  return status;
}

void compareRuns(const std::string& target, const std::string& golden, Printed printed) {
  const CompareOptions options{
      target, golden, {"Functional.dropout"}, printed == Printed::Json ? "json" : "text"};
  const ExitStatus support = examine([&] { return infoCommand(options); }, printed);
  const ExitStatus agreement = examine([&] { return diffCommand(options); }, printed);
  require(agreement != ExitStatus::Clean || support == ExitStatus::Clean,
          "only sound data is found to agree");
}

}  // namespace npusan::fuzz
