#include "operators/project/cmake_file.h"

#include <map>

namespace npusan::op {
namespace {

class CMakeReader {
 public:
  CMakeReader(StringRef text, const fs::path& folder)
      : rest_(text), variables_{{"CMAKE_CURRENT_SOURCE_DIR", folder}, {"CMAKE_CURRENT_LIST_DIR", folder}} {}

  std::vector<CMakeCommand> commands() {
    std::vector<CMakeCommand> commands;
    while (skipBlanks(), !rest_.empty()) {
      const std::string name = word();
      if (name.empty()) rest_ = rest_.drop_front();
      if (skipBlanks(), name.empty() || !rest_.consume_front("(")) continue;
      const CMakeCommand& command = commands.emplace_back(StringRef(name).lower(), arguments());
      if (command.name == "set" && !command.arguments.empty())
        variables_[command.arguments[0]] = llvm::join(llvm::drop_begin(command.arguments), ";");
    }
    return commands;
  }

 private:
  void skipBlanks() {
    while ((rest_ = rest_.ltrim()).starts_with("#"))
      rest_ = rest_.starts_with("#[[") ? rest_.split("]]").second : rest_.split('\n').second;
  }

  std::string word() {
    std::string text;
    for (bool quoted = false; !rest_.empty(); rest_ = rest_.drop_front()) {
      const char letter = rest_.front();
      if (!quoted && (llvm::isSpace(letter) || letter == '(' || letter == ')' || letter == '#')) break;
      if (letter == '"') {
        quoted = !quoted;
      } else {
        if (letter == '\\' && rest_.size() > 1) rest_ = rest_.drop_front();
        text += rest_.front();
      }
    }
    return text;
  }

  Words arguments() {
    Words arguments;
    for (int depth = 1; skipBlanks(), depth > 0 && !rest_.empty();) {
      if (rest_.consume_front("(")) {
        ++depth;
      } else if (rest_.consume_front(")")) {
        if (--depth == 0) break;
      } else {
        llvm::append_range(arguments, partsOf(expanded(word()), ';'));
      }
    }
    return arguments;
  }

  std::string expanded(std::string text) {
    static const llvm::Regex kReference(R"(\$\{([A-Za-z0-9_]+)\})");
    for (const Words& reference : matchesOf(kReference, text))
      text = replaceAll(text, reference[0], variables_[reference[1]]);
    return text;
  }

  StringRef rest_;
  std::map<std::string, std::string> variables_;
};

}  // namespace

Words CMakeCommand::valuesOf(StringRef keyword) const {
  static const llvm::Regex kKeyword("^[A-Z]+(_[A-Z]+)+$|^(OPTIONS|DEPENDENCIES|OPTYPE|ACLNNTYPE|DIR|MODE)$");
  auto first = llvm::find(arguments, keyword);
  if (first != arguments.end()) ++first;
  return {first,
          std::find_if(first, arguments.end(), [](const std::string& word) { return kKeyword.match(word); })};
}

std::vector<CMakeCommand> readCMakeFile(const fs::path& file) {
  if (!isRegularFile(file)) return {};
  const std::string text = readFile(file);
  StringRef body = text;
  body.consume_front("\uFEFF");
  return CMakeReader(body, file.parent_path()).commands();
}

}  // namespace npusan::op
