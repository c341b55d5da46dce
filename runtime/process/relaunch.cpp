#include "runtime/process/relaunch.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

#include "recorder/dump/messages.h"

namespace npusan::model {

void relaunchUnderChecker() {
  if (std::getenv(environment::kSocket) != nullptr) return;
  Dl_info runtime{};
  dladdr(reinterpret_cast<const void*>(&relaunchUnderChecker), &runtime);
  const std::filesystem::path checker =
      std::filesystem::canonical(runtime.dli_fname).parent_path() / "../bin/npusan";

  std::vector<std::string> command = {checker, "run", "--options-from-environment", "--",
                                      std::filesystem::canonical("/proc/self/exe")};
  std::ifstream commandLine("/proc/self/cmdline");
  std::string argument;
  std::getline(commandLine, argument, '\0');
  while (std::getline(commandLine, argument, '\0')) command.push_back(argument);

  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execv(words.front(), words.data());
  fmt::print(stderr, "npusan: cannot start {}: {}\n", checker.native(), std::strerror(errno));
  _exit(2);
}

}  // namespace npusan::model
