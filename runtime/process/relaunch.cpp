#include "runtime/process/relaunch.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>
#include <vector>

#include "recorder/dump/checker_link.h"
#include "recorder/dump/messages.h"
#include "runtime/process/load_time.h"
#include "runtime/recording/ctest.h"
#include "runtime/recording/settings.h"

namespace npusan::model {
namespace {

bool pythonIsRunning() {
  const auto isInitialised = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "Py_IsInitialized"));
  return isInitialised != nullptr && isInitialised() != 0;
}

bool hasReadInput() { return stdin->_IO_read_end != stdin->_IO_read_base || std::feof(stdin) != 0; }

}  // namespace

void relaunchUnderChecker() {
  // A library that is loaded later must not start the program again.
  static bool decided = false;
  if (std::exchange(decided, true)) return;
  const std::string options(setting(environment::kOptions));
  if (findChecker() && (options.empty() || options == setting(environment::kAppliedOptions))) return;
  // An import must not run the script again, and builds import a module only to look at it.
  if (pythonIsRunning()) {
    if (!findChecker())
      std::fputs("npusan: kernels are checked only if Python is started with `npusan run -- COMMAND`\n",
                 stderr);
    return;
  }
  const std::vector<std::string> arguments = commandLineOf(getpid());
  // Builds ask a program for its tests, and would take "no kernel ran" for a failure.
  if (std::ranges::count(arguments, "--gtest_list_tests") > 0) return;
  // A program that loads its kernels late would go on without the input that it has read.
  if (hasReadInput()) {
    std::fputs(
        "npusan: this program has read input before it loaded its kernels, so it cannot be started again "
        "under the checker; start it with `npusan run -- COMMAND`\n",
        stderr);
    _exit(3);
  }
  std::ignore = chdir(atLoadTime().workingFolder.c_str());
  const std::filesystem::path checker = atLoadTime().installation / "bin/npusan";

  std::vector<std::string> command = {checker, "run"};
  if (!arguments.empty() && !arguments.front().empty()) command.push_back("--argv0=" + arguments.front());
  command.insert(command.end(), {"--", std::filesystem::canonical("/proc/self/exe")});
  if (!arguments.empty()) command.insert(command.end(), arguments.begin() + 1, arguments.end());

  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execv(words.front(), words.data());
  std::fprintf(stderr, "npusan: cannot start %s: %s\n", checker.c_str(), std::strerror(errno));
  _exit(2);
}

}  // namespace npusan::model
