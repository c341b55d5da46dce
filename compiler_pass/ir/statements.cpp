#include "compiler_pass/ir/statements.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <optional>

using namespace llvm;

namespace npusan::pass {
namespace {

bool isWordLetter(char letter) { return isAlnum(letter) || letter == '_' || !isASCII(letter); }
bool isLineBreak(char letter) { return letter == '\n' || letter == '\r'; }

// A word, a number, a literal, or one character of punctuation.
struct Lexeme {
  std::string text;
  size_t end;
  size_t directive;  // counted from 1, or 0 outside them
};

class Scanner {
 public:
  explicit Scanner(StringRef source) : source_(source) { skipContinuations(); }

  std::vector<Lexeme> run() {
    std::vector<Lexeme> lexemes;
    size_t directives = 0;
    bool inDirective = false;
    bool startsLine = true;
    while (!atEnd()) {
      std::string text(1, take());
      if (isLineBreak(text[0])) {
        inDirective = false;
        startsLine = true;
      } else if (text == "/" && (peek() == '/' || peek() == '*')) {
        skipComment();
      } else if (!isSpace(text[0])) {
        if (std::exchange(startsLine, false) && text == "#") {
          inDirective = true;
          ++directives;
        }
        complete(text);
        lexemes.push_back({std::move(text), taken_, inDirective ? directives : 0});
      }
    }
    return lexemes;
  }

 private:
  bool atEnd() const { return next_ >= source_.size(); }
  char peek() const { return atEnd() ? '\n' : source_[next_]; }

  char take() {
    const char letter = source_[next_];
    taken_ = ++next_;
    skipContinuations();
    return letter;
  }

  void skipContinuations() {
    while (peek() == '\\') {
      StringRef rest = source_.substr(next_ + 1).ltrim(" \t\f\v");
      if (!rest.consume_front("\r\n") && !rest.consume_front("\n") && !rest.consume_front("\r")) return;
      next_ = source_.size() - rest.size();
    }
  }

  void skipComment() {
    if (take() == '/') {
      while (!isLineBreak(peek())) take();
      return;
    }
    while (!atEnd()) {
      if (take() != '*' || peek() != '/') continue;
      take();
      return;
    }
  }

  void complete(std::string& text) {
    if (text == "\"" || text == "'") return completeLiteral(text);
    if (!isWordLetter(text[0])) return;
    while (isWordLetter(peek()) || (isDigit(text[0]) && peek() == '\'')) text += take();
    if (peek() != '"' || !is_contained({"R", "LR", "uR", "UR", "u8R"}, StringRef(text))) return;
    const std::string closing = (")" + source_.substr(next_ + 1).split('(').first + "\"").str();
    const size_t end = std::min(source_.find(closing, next_), source_.size()) + closing.size();
    copy_if(source_.slice(next_, end), std::back_inserter(text), [](char letter) { return letter != '\r'; });
    taken_ = next_ = end;
    skipContinuations();
  }

  // Skipped text may hold a lone quote, so a literal ends with its line.
  void completeLiteral(std::string& text) {
    while (!isLineBreak(peek())) {
      text += take();
      if (text.back() == text.front()) return;
      if (text.back() == '\\' && !isLineBreak(peek())) text += take();
    }
  }

  StringRef source_;
  size_t next_ = 0;
  size_t taken_ = 0;
};

// Which lexemes are the opening braces of blocks, as against those of initialisers.
std::vector<bool> findBlocks(ArrayRef<Lexeme> lexemes) {
  std::vector<bool> opensBlock(lexemes.size());
  std::vector<size_t> open;
  StringRef previous;
  for (const auto& [i, lexeme] : enumerate(lexemes)) {
    if (lexeme.directive != 0) continue;
    if (lexeme.text == "{") {
      opensBlock[i] = is_contained({")", "else", "do", ";"}, previous);
      open.push_back(i);
    } else if (lexeme.text == ";" && !open.empty()) {
      opensBlock[open.back()] = true;
    } else if (lexeme.text == "}" && !open.empty()) {
      open.pop_back();
    }
    previous = lexeme.text;
  }
  return opensBlock;
}

void spell(std::string& statement, StringRef lexeme) {
  const char last = statement.empty() ? ' ' : statement.back();
  if (last == '"' && lexeme.starts_with("\"")) {  // a formatter splits long strings
    statement.pop_back();
    lexeme = lexeme.drop_front();
  } else if (isWordLetter(last) && isWordLetter(lexeme.front())) {
    statement += ' ';
  }
  statement += lexeme;
}

}  // namespace

class Statements::Divider {
 public:
  explicit Divider(Statements& result) : result_(result) {}

  void add(const Lexeme& lexeme, bool opensBlock) {
    if (lexeme.directive != 0) {
      if (std::exchange(lastDirective_, lexeme.directive) != lexeme.directive) directive_ = {};
      return append(directive_, lexeme);
    }
    const StringRef text = lexeme.text;
    const bool closesInitialiser = text == "}" && blocks_.back().initialisers > 0;
    const bool closesBlock = text == "}" && !closesInitialiser;
    if (closesBlock && blocks_.size() > 1) blocks_.pop_back();
    Open& open = blocks_.back();
    if (!open.statement) open.control = is_contained({"if", "for", "while", "switch"}, text);
    append(open, lexeme);
    open.brackets += text == "(" || text == "[" ? 1 : text == ")" || text == "]" ? -1 : 0;
    open.initialisers += text == "{" && !opensBlock ? 1 : closesInitialiser ? -1 : 0;
    const bool ends =
        opensBlock || closesBlock || is_contained({";", "else", "do"}, text) || (open.control && text == ")");
    if (ends && open.brackets <= 0 && open.initialisers == 0) open = {};
    if (opensBlock) blocks_.emplace_back();
  }

 private:
  // The statement that is being read in one block. One that holds a lambda goes on after the lambda's body.
  struct Open {
    std::optional<size_t> statement;
    int brackets = 0;
    int initialisers = 0;
    bool control = false;
  };

  void append(Open& open, const Lexeme& lexeme) {
    if (!open.statement) {
      open.statement = result_.spellings_.size();
      result_.spellings_.emplace_back();
    }
    spell(result_.spellings_[*open.statement], lexeme.text);
    result_.tokens_.push_back({lexeme.end, *open.statement});
  }

  Statements& result_;
  std::vector<Open> blocks_{1};
  Open directive_;
  size_t lastDirective_ = 0;
};

Statements::Statements(StringRef source) {
  const std::vector<Lexeme> lexemes = Scanner(source).run();
  const std::vector<bool> opensBlock = findBlocks(lexemes);
  Divider divider(*this);
  for (const auto& [i, lexeme] : enumerate(lexemes)) divider.add(lexeme, opensBlock[i]);
}

StringRef Statements::at(size_t offset) const {
  const auto token = partition_point(tokens_, [offset](const TokenEnd& end) { return end.offset <= offset; });
  return token == tokens_.end() ? StringRef() : StringRef(spellings_[token->statement]);
}

}  // namespace npusan::pass
