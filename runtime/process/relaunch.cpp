#include "runtime/process/relaunch.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>
#include <vector>

#include "recorder/dump/checker_link.h"
#include "recorder/dump/messages.h"
#include "runtime/recording/settings.h"

namespace npusan::model {

void relaunchUnderChecker() {
  // A library that is loaded later must not start the program again.
  static bool decided = false;
  if (std::exchange(decided, true)) return;
  const std::string options(setting(environment::kOptions));
  if (findChecker() && (options.empty() || options == setting(environment::kAppliedOptions))) return;
  Dl_info runtime{};
  dladdr(reinterpret_cast<const void*>(&relaunchUnderChecker), &runtime);
  const std::filesystem::path checker =
      std::filesystem::canonical(runtime.dli_fname).parent_path() / "../bin/npusan";

  std::vector<std::string> command = {checker, "run"};
  std::ifstream commandLine("/proc/self/cmdline");
  std::string argument;
  std::getline(commandLine, argument, '\0');
  if (!argument.empty()) command.push_back("--argv0=" + argument);
  command.insert(command.end(), {"--", std::filesystem::canonical("/proc/self/exe")});
  while (std::getline(commandLine, argument, '\0')) command.push_back(argument);

  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execv(words.front(), words.data());
  std::fprintf(stderr, "npusan: cannot start %s: %s\n", checker.c_str(), std::strerror(errno));
  _exit(2);
}

}  // namespace npusan::model
