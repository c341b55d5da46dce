#include "driver/callee.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;
namespace tok = clang::tok;

namespace npusan::driver {
namespace {

// The tokens before `open` that no directive parts from it. In a macro, those of its body.
ArrayRef<Token> tokensBefore(ArrayRef<Token> tokens, size_t open) {
  size_t first = open;
  if (!tokens[open].inDirective) {
    while (first > 0 && !tokens[first - 1].inDirective && tokens[first - 1].kind != tok::semi) --first;
    return tokens.slice(first, open - first);
  }
  while (first > 0 && !tokens[first].startsLine) --first;
  first += 3;  // # define NAME
  if (first < open && tokens[first].kind == tok::l_paren &&
      tokens[first - 1].text.end() == tokens[first].text.begin()) {
    while (first < open && tokens[first - 1].kind != tok::r_paren) ++first;
  }
  return first < open ? tokens.slice(first, open - first) : ArrayRef<Token>();
}

// Reads a postfix expression from its end.
class BackwardReader {
 public:
  explicit BackwardReader(ArrayRef<Token> tokens) : unread_(tokens) {}

  // How many tokens come before the expression.
  std::optional<size_t> run() {
    while (true) {
      if (takeName()) {
        if (endsWithWord({"template"})) take();
        if (!endsWith({tok::coloncolon, tok::period, tok::arrow, tok::hashhash})) break;
        const bool mayBeGlobal = endsWith({tok::coloncolon});
        take();
        if (mayBeGlobal && !endsOperand()) break;
      } else if (endsWith({tok::r_paren, tok::r_square})) {
        if (!takeBrackets()) return std::nullopt;
        if (!endsOperand()) break;
      } else if (!takeTemplateArguments()) {
        return std::nullopt;
      }
    }
    // Nothing compares a launch, so this `<` opens template arguments that hold a comparison.
    if (endsWith({tok::less})) return std::nullopt;
    return unread_.size();
  }

 private:
  bool endsWith(std::initializer_list<tok::TokenKind> kinds) const {
    return !unread_.empty() && is_contained(kinds, unread_.back().kind);
  }
  bool endsWithWord(std::initializer_list<StringRef> words) const {
    return endsWith({tok::raw_identifier}) && is_contained(words, unread_.back().spelling());
  }
  void take() { unread_ = unread_.drop_back(); }

  bool takeName() {
    if (!endsWith({tok::raw_identifier, tok::numeric_constant})) return false;  // k_##16
    return take(), true;
  }

  bool takeBrackets() {
    int depth = 0;
    do {
      if (unread_.empty()) return false;
      if (endsWith({tok::r_paren, tok::r_square, tok::r_brace})) ++depth;
      if (endsWith({tok::l_paren, tok::l_square, tok::l_brace})) --depth;
      take();
    } while (depth > 0);
    return true;
  }

  bool takeTemplateArguments() {
    if (!endsWithAngle()) return false;
    ptrdiff_t depth = 0;
    do {
      if (unread_.empty() || endsWith({tok::l_paren, tok::l_square, tok::l_brace})) return false;
      if (endsWith({tok::r_paren, tok::r_square, tok::r_brace})) {
        if (!takeBrackets()) return false;
        continue;
      }
      if (endsWithAngle()) depth += std::ssize(unread_.back().spelling());
      if (endsWith({tok::less})) --depth;
      take();
    } while (depth > 0);
    return true;
  }

  bool endsWithAngle() const {
    return endsWith({tok::greater, tok::greatergreater, tok::greatergreatergreater});
  }

  // Whether a bracket or :: that follows would go on with an expression, and not begin one.
  bool endsOperand() const {
    if (endsWith({tok::raw_identifier}))
      return !endsWithWord({"return", "co_return", "else", "do", "__extension__"});
    if (!endsWith({tok::r_paren, tok::r_square})) return endsWithAngle();
    BackwardReader before = *this;
    if (!before.takeBrackets()) return false;
    const bool attribute =
        endsWith({tok::r_square}) && unread_[before.unread_.size() + 1].kind == tok::l_square;
    return !attribute && !before.endsWithWord({"if", "constexpr", "for", "while", "switch", "_Pragma"});
  }

  ArrayRef<Token> unread_;
};

}  // namespace

std::optional<size_t> startOfCallee(ArrayRef<Token> tokens, size_t open) {
  const ArrayRef<Token> before = tokensBefore(tokens, open);
  const std::optional<size_t> skipped = BackwardReader(before).run();
  if (!skipped) return std::nullopt;
  return open - before.size() + *skipped;
}

}  // namespace npusan::driver
