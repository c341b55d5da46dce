#include "host_analyzer/patch/code_layout.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

namespace npusan {
namespace {

bool isSpaceByte(unsigned char letter) { return std::isspace(letter) != 0; }
bool isWordByte(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter > '\x7F';
}
bool isWordToken(std::string_view token) { return !token.empty() && isWordByte(token.front()); }

bool isOneOf(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, token) != words.end();
}

size_t lengthThrough(std::string_view text, std::string_view closing, size_t from) {
  const size_t found = text.find(closing, from);
  return found == text.npos ? text.size() : found + closing.size();
}

// Up to `closing` or the end of the line. A backslash takes the next character along, or the line end.
size_t lengthOnLine(std::string_view text, char closing) {
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '\n') return i;
    if (text[i] == closing) return i + 1;
    if (text[i] == '\\') i += text.substr(i + 1).starts_with("\r\n") ? 2 : 1;
  }
  return text.size();
}

// A comment, a blank and a continued line's end count as tokens here.
size_t lengthOfToken(std::string_view text) {
  if (text.starts_with("//")) return lengthOnLine(text, '\n');
  if (text.starts_with("/*")) return lengthThrough(text, "*/", 2);
  if (text[0] == '"' || text[0] == '\'') return lengthOnLine(text, text[0]);
  if (text[0] == '\\') return lengthThrough(text, "\n", 1);
  if (!isWordToken(text)) return text.starts_with("::") ? 2 : 1;
  const bool number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  const size_t length =
      std::ranges::find_if_not(text,
                               [number](char each) { return isWordByte(each) || (number && each == '\''); }) -
      text.begin();
  const std::string_view rest = text.substr(length);
  if (!rest.starts_with('"') || !isOneOf(text.substr(0, length), {"R", "LR", "uR", "UR", "u8R"}))
    return length;
  return lengthThrough(text, ")" + std::string(rest.substr(1, rest.find('(') - 1)) + '"', length);
}

}  // namespace

class CodeLayout::Parser {
 public:
  Parser(CodeLayout& layout, std::string_view text)
      : tokens_(&layout.tokens_), statements_(&layout.statements_), text_(text) {}

  void run() {
    while (!peek().empty()) block({});
  }

 private:
  // Far more than compilers take.
  static constexpr int kMostDepth = 1000;

  enum class Position { InBlock, Body, AfterMacro };
  struct Scope {
    bool inFunction = false;
    bool inLoop = false;
    int depth = 0;
  };

  std::string_view peek(size_t ahead = 0) const {
    if (next_ + ahead >= tokens_->size()) return {};
    const Token& token = (*tokens_)[next_ + ahead];
    return text_.substr(token.begin, token.end - token.begin);
  }
  bool atBlockEnd() const { return peek().empty() || peek() == "}"; }
  void take(std::optional<size_t> owner = {}) {
    if (!peek().empty()) (*tokens_)[next_++].statement = owner;
  }
  void obstruct(size_t statement, std::string_view why) { (*statements_)[statement].obstacle = why; }

  // From after its opening brace.
  void block(Scope scope) {
    while (!atBlockEnd()) statement(scope, Position::InBlock);
    take();
  }

  void statement(Scope scope, Position position) {
    if (atBlockEnd()) return;
    if (++scope.depth > kMostDepth) return take();
    const size_t first = next_;
    const Token& token = (*tokens_)[first];
    if (token.alternativeTo) position = std::max(position, positions_[*token.alternativeTo]);
    if (token.afterConditional) positions_[first] = position;
    while (peek() == "[" && peek(1) == "[") brackets({}, scope);  // an attribute, such as [[likely]]
    if (peek() == "{") return take(), block(scope);
    if (peek() == "else") return take(), statement(scope, Position::Body);
    if (peek() == "case" || peek(1) == ":") {
      while (!atBlockEnd() && peek() != ":") take();
      return take(), statement(scope, position);
    }

    const size_t own = statements_->size();
    statements_->push_back({.begin = token.begin, .inLoop = scope.inLoop});
    if (position == Position::Body) statements_->back().headEnd = (*tokens_)[first - 1].end;
    isOneOf(peek(), {"if", "switch", "for", "while", "do"}) ? control(own, scope) : simple(own, scope);
    (*statements_)[own].end = (*tokens_)[next_ - 1].end;
    if (std::any_of(tokens_->begin() + first + 1, tokens_->begin() + next_, [&](const Token& each) {
          return each.afterConditional && (position == Position::Body || each.statement == own);
        }))
      obstruct(own, "is split by a conditional directive");
    if (position == Position::AfterMacro) obstruct(own, "follows a macro that may be a loop or a condition");
    if (!scope.inFunction) obstruct(own, "is outside any function");
  }

  void control(size_t own, Scope scope) {
    const std::string_view keyword = peek();
    take(own);
    if (peek() == "constexpr") take(own);
    // A macro may bring the brackets, as in `if ASCEND_IS_AIV {`.
    if (keyword != "do") peek() == "(" ? brackets(own, scope) : take(own);
    const bool loops = keyword != "if" && keyword != "switch";
    scope.inLoop |= loops;
    statement(scope, Position::Body);
    if (keyword == "if" && peek() == "else") take(), statement(scope, Position::Body);
    if (keyword == "do") simple(own, scope);
    if (loops) obstruct(own, "is the head of a loop");
  }

  // Also a declaration, a function or a class.
  void simple(size_t own, Scope scope) {
    if (scope.inFunction && isWordToken(peek()) && peek(1) == "(") {
      take(own);
      brackets(own, scope);
      if (isWordToken(peek()) || peek() == "{") {
        obstruct(own, "is a macro that may be a loop or a condition");
        return statement({true, true, scope.depth}, Position::AfterMacro);
      }
    }
    bool hasParameters = false;
    bool needsSemicolon = false;  // its braces are a lambda's or a local class's
    while (!atBlockEnd()) {
      if (peek() == ";") return take(own);
      if (peek() == "{") {
        const bool isBlock = (*tokens_)[next_].opensBlock;
        braces(own, {scope.inFunction || hasParameters, scope.inLoop, scope.depth});
        if (needsSemicolon) continue;
        if (isBlock && scope.inFunction && isOneOf(peek(), {"*", "+", "-", "(", "::", "["})) break;
        if (!isWordToken(peek()) && peek() != "{" && !atBlockEnd()) continue;
        if (!hasParameters) return;
        break;
      }
      if (isOneOf(peek(), {"class", "struct", "union", "enum", "namespace"})) hasParameters = false;
      hasParameters |= peek() == "(";
      needsSemicolon |= scope.inFunction && isOneOf(peek(), {"[", "class", "struct", "union", "enum"});
      isOneOf(peek(), {"(", "["}) ? brackets(own, scope) : take(own);
    }
    obstruct(own, "is not a whole statement");
  }

  void braces(std::optional<size_t> own, Scope scope) {
    if (!(*tokens_)[next_].opensBlock) return brackets(own, scope);
    take(own);
    block(scope);
  }

  void brackets(std::optional<size_t> own, Scope scope) {
    take(own);
    for (int open = 1; open > 0 && !peek().empty();) {
      if ((*tokens_)[next_].opensBlock) {
        braces(own, {true, scope.inLoop, scope.depth});
        continue;
      }
      open += isOneOf(peek(), {"(", "[", "{"}) ? 1 : isOneOf(peek(), {")", "]", "}"}) ? -1 : 0;
      take(own);
    }
  }

  std::vector<Token>* tokens_;
  std::vector<Statement>* statements_;
  std::string_view text_;
  size_t next_ = 0;
  std::map<size_t, Position> positions_;  // of the statements that follow a conditional directive
};

CodeLayout::CodeLayout(std::string_view text) {
  scan(text);
  std::vector<Token*> open;
  for (Token& token : tokens_) {
    const char letter = text[token.begin];
    if (letter == '{') open.push_back(&token);
    if (letter == '}' && !open.empty()) open.pop_back();
    for (auto brace = open.rbegin(); letter == ';' && brace != open.rend() && !(*brace)->opensBlock; ++brace)
      (*brace)->opensBlock = true;
  }
  Parser(*this, text).run();
}

void CodeLayout::scan(std::string_view text) {
  enum class Line { Code, AfterHash, Directive } line = Line::Code;
  std::vector<size_t> conditionals;  // the first token of each that is open
  Token next{};
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = begin + lengthOfToken(text.substr(begin));
    const std::string_view token = text.substr(begin, end - begin);
    if (token == "\n") line = Line::Code;
    if (isSpaceByte(token[0]) || token[0] == '\\' || (token[0] == '/' && token.size() > 1)) continue;
    if (line == Line::Code && token == "#") {
      line = Line::AfterHash;
    } else if (line == Line::Code) {
      next.begin = begin;
      next.end = end;
      tokens_.push_back(std::exchange(next, {}));
      spelling_ += token;
    } else if (std::exchange(line, Line::Directive) == Line::AfterHash) {
      if (token.starts_with("if")) conditionals.push_back(tokens_.size());
      if (conditionals.empty()) continue;
      next.afterConditional |= token.starts_with("if") || token.starts_with("el") || token == "endif";
      if (token.starts_with("el")) next.alternativeTo = conditionals.back();
      if (token == "endif") conditionals.pop_back();
    }
  }
  std::erase_if(spelling_, isSpaceByte);
}

const Statement* CodeLayout::statementAt(size_t offset) const {
  const auto token = std::ranges::upper_bound(tokens_, offset, {}, &Token::end);
  const bool found = token != tokens_.end() && token->begin <= offset && token->statement;
  return found ? &statements_[*token->statement] : nullptr;
}

bool CodeLayout::spells(std::string_view code) const {
  std::string bare(code);
  std::erase_if(bare, isSpaceByte);
  return spelling_.find(bare) != spelling_.npos;
}

}  // namespace npusan
