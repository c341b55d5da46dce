#include "host_analyzer/cli/arguments.h"

#include <algorithm>
#include <filesystem>

namespace npusan {

CommandLine splitCommandLine(Words words, const Grammar& grammar) {
  const Words aboutItself = {"-h", "--help", "-v", "--version"};
  if (words.empty() || std::ranges::count(aboutItself, words.front()) > 0) return {words, {}};
  if (!grammar.contains(words.front())) words.insert(words.begin(), "run");
  const auto& options = grammar.at(words.front());
  const bool runs = runsProgram(words.front());
  CommandLine line{{words.front()}, {}};
  for (auto word = words.begin() + 1; word != words.end(); ++word) {
    if (*word == "--" || (runs && !word->starts_with('-'))) {
      Words& rest = runs ? line.program : line.own;
      rest.insert(rest.end(), runs && *word == "--" ? word + 1 : word, words.end());
      break;
    }
    line.own.push_back(*word);
    const auto option = options.find(*word);
    if (option == options.end() || word->empty() || word + 1 == words.end()) continue;
    if (option->second.takesValue) {
      if (word[1] != "--") line.own.push_back(*++word);
    } else if (word[1] == "yes" || word[1] == "no") {
      line.own.back() += "=" + *++word;
    }
  }
  // Only `npusan op` can give its kernels debug information.
  if (line.own.front() == "debug" && line.program.size() > 1 && line.program[1] == "op" &&
      std::filesystem::path(line.program[0]).filename() == "npusan") {
    line.own.front() = "--debug";
    line.own.insert(line.own.begin(), "op");
    line.own.insert(line.own.end(), line.program.begin() + 2, line.program.end());
    return splitCommandLine(line.own, grammar);
  }
  return line;
}

Words completions(Words words, const Grammar& grammar) {
  if (words.empty()) words.emplace_back();
  std::string start = words.back();
  words.pop_back();
  // Bash makes a word of the = in --tool=race.
  if (start == "=") start.clear();
  std::erase(words, "=");

  const auto& options = grammar.at(!words.empty() && grammar.contains(words.front()) ? words.front() : "run");
  const auto before = words.empty() ? options.end() : options.find(words.back());
  Words candidates;
  if (before != options.end() && before->second.takesValue) {
    candidates = before->second.choices;
  } else if (std::ranges::count(words, "--") > 0 || !splitCommandLine(words, grammar).program.empty()) {
    return {};
  } else if (start.starts_with('-')) {
    for (const auto& [name, syntax] : options) candidates.push_back(name);
  } else if (words.empty()) {
    for (const auto& [name, syntax] : grammar) candidates.push_back(name);
  } else if (options.contains("")) {
    candidates = options.at("").choices;
  }
  std::erase_if(candidates, [&start](const std::string& word) { return !word.starts_with(start); });
  return candidates;
}

}  // namespace npusan
