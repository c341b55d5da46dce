#include "runtime/recording/ctest.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <span>

#include "recorder/dump/checker_link.h"

namespace npusan::model {
namespace {

using Words = std::vector<std::string>;

// Takes one argument of a CMake command: quoted, in brackets such as [=[name]=], or bare.
std::string takeCMakeWord(std::string_view& rest) {
  const size_t level = rest.find_first_not_of('=', 1);
  if (rest.starts_with('[') && level != rest.npos && rest[level] == '[') {
    const std::string close = ']' + std::string(level - 1, '=') + ']';
    const size_t end = std::min(rest.find(close, level + 1), rest.size());
    std::string word(rest.substr(level + 1, end - level - 1));
    rest.remove_prefix(std::min(end + close.size(), rest.size()));
    return word;
  }
  const bool quoted = rest.starts_with('"');
  std::string word;
  size_t next = quoted ? 1 : 0;
  for (; next < rest.size() && (quoted ? rest[next] != '"' : rest[next] != ' ' && rest[next] != ')');
       ++next) {
    if (rest[next] == '\\' && next + 1 < rest.size()) ++next;
    word += rest[next];
  }
  rest.remove_prefix(std::min(next + (quoted ? 1 : 0), rest.size()));
  return word;
}

// The command's name, and then its arguments.
Words cmakeCommandIn(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  const size_t open = line.find('(');
  if (open == line.npos) return {};
  Words words = {std::string(line.substr(0, open))};
  for (line.remove_prefix(open + 1); !line.empty() && !line.starts_with(')');) {
    if (line.starts_with(' ')) {
      line.remove_prefix(1);
    } else {
      words.push_back(takeCMakeWord(line));
    }
  }
  return words;
}

// CTest looks for the program on the path, and a script runs behind its interpreter.
bool runsCommand(const Words& running, std::span<const std::string> command, bool script) {
  if (script ? running.size() <= command.size() : running.size() != command.size()) return false;
  const auto tail = std::span(running).last(command.size());
  const bool sameProgram = command.front().starts_with('/')
                               ? tail.front() == command.front()
                               : std::filesystem::path(tail.front()).filename() ==
                                     std::filesystem::path(command.front()).filename();
  return sameProgram && std::ranges::equal(tail.subspan(1), command.subspan(1));
}

class CTestSearch {
 public:
  explicit CTestSearch(Words running) : running_(std::move(running)) {}

  void visit(const std::filesystem::path& folder) {
    std::error_code absent;
    if (!visited_.insert(std::filesystem::canonical(folder, absent)).second) return;
    std::ifstream file(folder / "CTestTestfile.cmake");
    for (std::string line; std::getline(file, line);) {
      const Words words = cmakeCommandIn(line);
      if (words.size() == 2 && words[0] == "subdirs") visit(folder / words[1]);
      if (words.size() < 3 || words[0] != "add_test") continue;
      if (runsCommand(running_, std::span(words).subspan(2), false)) programs_.insert(words[1]);
      if (runsCommand(running_, std::span(words).subspan(2), true)) scripts_.insert(words[1]);
    }
  }

  std::string onlyName() const {
    const std::set<std::string>& names = programs_.empty() ? scripts_ : programs_;
    return names.size() == 1 ? *names.begin() : "";
  }

 private:
  Words running_;
  std::set<std::filesystem::path> visited_;
  std::set<std::string> programs_;
  std::set<std::string> scripts_;
};

// CTest steps into a test's folder for a moment as it starts it, so the top is looked for from there.
std::filesystem::path topOfCTest(pid_t ctest) {
  std::error_code unreadable;
  std::filesystem::path top = std::filesystem::read_symlink(fmt::format("/proc/{}/cwd", ctest), unreadable);
  while (top.has_relative_path() && exists(top.parent_path() / "CTestTestfile.cmake", unreadable))
    top = top.parent_path();
  return top;
}

}  // namespace

Words commandLineOf(pid_t process) {
  Words words;
  std::ifstream file(fmt::format("/proc/{}/cmdline", process));
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

std::string nameOfCTest(const std::string& folder, Words running) {
  CTestSearch search(std::move(running));
  search.visit(folder);
  return search.onlyName();
}

std::string nameOfCTest() {
  pid_t child = getpid();
  for (const pid_t ancestor : ancestorsOf(child)) {
    const Words command = commandLineOf(ancestor);
    if (!command.empty() && std::filesystem::path(command.front()).filename() == "ctest") {
      // A program that has started itself again under npusan is still the test's command.
      Words running = commandLineOf(child);
      if (running.size() > 2 && running[2].starts_with("--argv0=")) running = commandLineOf(getpid());
      return nameOfCTest(topOfCTest(ancestor), std::move(running));
    }
    child = ancestor;
  }
  return "";
}

}  // namespace npusan::model
