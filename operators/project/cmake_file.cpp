#include "operators/project/cmake_file.h"

#include "host_analyzer/base/input_error.h"

namespace npusan::op {
namespace {

constexpr size_t kMostExpandedBytes = size_t{1} << 20U;

class CMakeReader {
 public:
  CMakeReader(StringRef text, const fs::path& file, CMakeVariables variables)
      : rest_(text), file_(file), variables_(std::move(variables)) {
    variables_["CMAKE_CURRENT_SOURCE_DIR"] = variables_["CMAKE_CURRENT_LIST_DIR"] = file.parent_path();
  }

  CMakeFile read() {
    std::vector<CMakeCommand> commands;
    while (skipBlanks(), !rest_.empty()) {
      const std::string name = word();
      if (name.empty()) rest_ = rest_.substr(1);
      if (skipBlanks(), name.empty() || !rest_.consume_front("(")) continue;
      const Words words = arguments();
      assign(commands.emplace_back(StringRef(name).lower(), partsOf(llvm::join(words, ";"), ';')).name,
             words);
    }
    return {commands, variables_};
  }

 private:
  void assign(StringRef command, const Words& words) {
    if (command == "set" && !words.empty()) {
      const auto end = std::find_if(words.begin() + 1, words.end(),
                                    [](StringRef word) { return word == "CACHE" || word == "PARENT_SCOPE"; });
      variables_[words[0]] = llvm::join(words.begin() + 1, end, ";");
    } else if (command == "list" && words.size() > 2 && words[0] == "APPEND") {
      std::string& list = variables_[words[1]];
      list += (list.empty() ? "" : ";") + llvm::join(llvm::drop_begin(words, 2), ";");
    } else if (command == "string" && words.size() > 2 && words[0] == "APPEND") {
      const std::string added = llvm::join(llvm::drop_begin(words, 2), "");
      // With every branch of an `if` taken, an option can follow one that it never does in CMake.
      variables_[words[1]] += (added.starts_with('-') ? " " : "") + added;
    }
  }

  // Takes [[text]] or [=[text]=], if that comes next.
  std::optional<StringRef> bracketed() {
    const StringRef level = rest_.substr(1).take_while([](char letter) { return letter == '='; });
    if (!rest_.consume_front(fmt::format("[{}[", level.str()))) return std::nullopt;
    const auto [text, after] = rest_.split(fmt::format("]{}]", level.str()));
    rest_ = after;
    return text;
  }

  void skipBlanks() {
    while (rest_ = rest_.ltrim(), rest_.consume_front("#")) {
      if (!bracketed()) rest_ = rest_.split('\n').second;
    }
  }

  std::string word() {
    if (const std::optional<StringRef> text = bracketed()) return text->str();
    Words texts(1);  // the word, and the names of the references that are open
    for (bool quoted = false; !rest_.empty(); rest_ = rest_.drop_front()) {
      const char letter = rest_.front();
      if (!quoted && (llvm::isSpace(letter) || letter == '(' || letter == ')' || letter == '#')) break;
      if (letter == '"') {
        quoted = !quoted;
      } else if (letter == '\\' && rest_.size() > 1) {
        rest_ = rest_.drop_front();
        if (rest_.front() != '\n') texts.back() += rest_.front();
      } else if (rest_.starts_with("${")) {
        rest_ = rest_.drop_front();
        texts.emplace_back();
      } else if (letter == '}' && texts.size() > 1) {
        const std::string& value = variables_[texts.back()];
        expandedBytes_ += value.size();
        if (expandedBytes_ > kMostExpandedBytes)
          throw UsageError(fmt::format("{}: with {}, its variables expand to more than 1 MiB", file_.native(),
                                       texts.back()));
        texts.pop_back();
        texts.back() += value;
      } else {
        texts.back() += letter;
      }
    }
    return texts.front();
  }

  Words arguments() {
    Words arguments;
    for (int depth = 1; skipBlanks(), depth > 0 && !rest_.empty();) {
      if (rest_.consume_front("(")) {
        ++depth;
      } else if (rest_.consume_front(")")) {
        if (--depth == 0) break;
      } else if (std::string text = word(); !text.empty()) {
        arguments.push_back(std::move(text));
      }
    }
    return arguments;
  }

  StringRef rest_;
  const fs::path& file_;
  CMakeVariables variables_;
  size_t expandedBytes_ = 0;
};

}  // namespace

Words CMakeCommand::valuesOf(StringRef keyword) const {
  static const llvm::Regex kKeyword("^[A-Z]+(_[A-Z]+)+$|^(OPTIONS|DEPENDENCIES|OPTYPE|ACLNNTYPE|DIR|MODE)$");
  auto first = llvm::find(arguments, keyword);
  if (first != arguments.end()) ++first;
  return {first,
          std::find_if(first, arguments.end(), [](const std::string& word) { return kKeyword.match(word); })};
}

CMakeFile readCMakeFile(const fs::path& file, CMakeVariables inherited) {
  if (!isRegularFile(file)) return {{}, std::move(inherited)};
  const std::string text = replaceAll(readFile(file), "\r\n", "\n");
  return CMakeReader(requireUtf8(file.native(), text), file, std::move(inherited)).read();
}

}  // namespace npusan::op
