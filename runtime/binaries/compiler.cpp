#include "runtime/binaries/compiler.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "runtime/process/load_time.h"

namespace npusan::model {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = fs::absolute(fs::temp_directory_path()) / "npusan-kernels-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

void runAndWait(std::vector<std::string> command, const fs::path& log) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                   S_IRUSR | S_IWUSR);
  pid_t child = 0;
  const int error = posix_spawn(&child, words.front(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + command.front());
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (WIFSIGNALED(status))
    throw std::runtime_error(command.front() + " was killed by signal " + std::to_string(WTERMSIG(status)));
}

void writeSource(const fs::path& folder, const std::string& name, const std::string& text) {
  const fs::path inside = fs::path(name).lexically_normal().relative_path();
  if (inside.empty() || *inside.begin() == "..")
    throw std::runtime_error("the file name '" + name + "' must lead into the program's own folder");
  fs::create_directories((folder / inside).parent_path());
  if (!(std::ofstream(folder / inside, std::ios::binary) << text << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + (folder / inside).native());
}

}  // namespace

Compiled runCompiler(std::vector<std::string> arguments, const std::map<std::string, std::string>& files,
                     const std::string& input) try {
  const ScratchFolder scratch;
  const fs::path sources = scratch / "sources";
  for (const auto& [name, text] : files) writeSource(sources, name, text);
  arguments.insert(arguments.begin(), "--as-vendor");
  arguments.insert(arguments.end(), {"-I" + sources.native(), "-fdebug-prefix-map=" + sources.native() + "=.",
                                     sources / input});
  return runOwnProgram("bin/npusan-cc", std::move(arguments));
} catch (const std::runtime_error& error) {
  return {std::nullopt, error.what(), false};
}

Compiled runOwnProgram(const char* program, std::vector<std::string> arguments) try {
  const ScratchFolder scratch;
  arguments.insert(arguments.begin(), atLoadTime().installation / program);
  arguments.insert(arguments.end(), {"-o", scratch / "output"});
  runAndWait(std::move(arguments), scratch / "log");
  return {contentsOf(scratch / "output"), contentsOf(scratch / "log").value_or("")};
} catch (const std::runtime_error& error) {
  return {std::nullopt, error.what(), false};
}

std::optional<std::string> contentsOf(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) return std::nullopt;
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), bytes.size())) return std::nullopt;
  return bytes;
}

}  // namespace npusan::model
