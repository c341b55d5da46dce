#include "driver/rewrite.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>

using namespace llvm;
namespace tok = clang::tok;

namespace npusan::driver {
namespace {

// The length of the backslash and line break that `text` starts with, or 0.
size_t continuationAt(StringRef text) {
  StringRef rest = text;
  if (!rest.consume_front("\\")) return 0;
  rest = rest.ltrim(" \t\f\v");
  const auto consumes = [&rest](StringRef lineBreak) { return rest.consume_front(lineBreak); };
  return any_of(ArrayRef<StringRef>{"\r\n", "\n\r", "\n", "\r"}, consumes) ? text.size() - rest.size() : 0;
}

// A line can be continued before a token, and even within it.
struct Token {
  // Without its continuations.
  std::string spelling() const {
    std::string letters;
    for (StringRef rest = text; !rest.empty();) {
      const size_t continuation = continuationAt(rest);
      if (continuation == 0) letters += rest.front();
      rest = rest.drop_front(std::max<size_t>(continuation, 1));
    }
    return letters;
  }

  // Its continuations, with spaces for the rest.
  std::string blank() const {
    std::string spaces;
    while (spaces.size() < text.size()) {
      const StringRef rest = text.drop_front(spaces.size());
      const size_t continuation = continuationAt(rest);
      spaces += continuation == 0 ? " " : rest.take_front(continuation);
    }
    return spaces;
  }

  tok::TokenKind kind;
  StringRef text;
  bool startsLine;
  bool inDirective;
};

std::vector<Token> tokenize(const std::string& source) {
  clang::LangOptions language;
  std::vector<std::string> includes;
  clang::LangOptions::setLangDefaults(language, clang::Language::CXX, Triple(), includes,
                                      clang::LangStandard::lang_cxx17);
  language.CUDA = 1;  // which has tokens for <<< and >>>
  const char* begin = source.c_str();
  clang::Lexer lexer(clang::SourceLocation(), language, begin, begin, begin + source.size());
  std::vector<Token> tokens;
  bool inDirective = false;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    if (token.isAtStartOfLine()) inDirective = token.is(tok::hash);
    tokens.push_back({token.getKind(),
                      StringRef(lexer.getBufferLocation() - token.getLength(), token.getLength()),
                      token.isAtStartOfLine(), inDirective});
  }
  return tokens;
}

class Rewriter {
 public:
  explicit Rewriter(StringRef source) : source_(source), tokens_(tokenize(source_)) {}

  std::optional<std::string> run() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (is(i, tok::lesslessless) && i > 0 && tokens_[i - 1].text != "operator") rewriteLaunch(i);
      if (declaresOnChipArray(i)) edits_.push_back({offsetOf(i), 0, "static "});
      if (isPlacementAttribute(i)) {
        blankOut(i);
        edits_.push_back({offsetOf(i + 1), tokens_[i + 1].text.size(), "__aicore__"});
        blankOut(i + 2);
      }
    }
    if (edits_.empty()) return std::nullopt;
    std::ranges::sort(edits_, {}, [](const Edit& edit) { return std::pair(edit.offset, edit.length); });
    std::string result;
    size_t copied = 0;
    for (const Edit& edit : edits_) {
      if (edit.offset < copied) continue;
      result.append(source_, copied, edit.offset - copied).append(edit.text);
      copied = edit.offset + edit.length;
    }
    return result.append(source_, copied);
  }

 private:
  struct Edit {
    size_t offset;
    size_t length;
    std::string text;
  };

  bool is(size_t i, tok::TokenKind kind) const { return i < tokens_.size() && tokens_[i].kind == kind; }
  size_t offsetOf(size_t i) const { return tokens_[i].text.data() - source_.data(); }
  size_t endOf(size_t i) const { return offsetOf(i) + tokens_[i].text.size(); }

  void blankOut(size_t i) { edits_.push_back({offsetOf(i), tokens_[i].text.size(), tokens_[i].blank()}); }

  // The first token of this kind after `from` that no bracket encloses, within one directive.
  std::optional<size_t> closing(size_t from, tok::TokenKind kind) const {
    int depth = 0;
    for (size_t i = from + 1; i < tokens_.size() && !(tokens_[from].inDirective && tokens_[i].startsLine);
         ++i) {
      if (depth == 0 && is(i, kind)) return i;
      if (is(i, tok::l_paren) || is(i, tok::l_brace) || is(i, tok::l_square)) ++depth;
      if (is(i, tok::r_paren) || is(i, tok::r_brace) || is(i, tok::r_square)) --depth;
      if (depth < 0 || (depth == 0 && is(i, tok::semi))) break;
    }
    return std::nullopt;
  }

  // Anything malformed is left for Clang to report.
  void rewriteLaunch(size_t open) {
    const std::optional<size_t> close = closing(open, tok::greatergreatergreater);
    if (!close || !is(*close + 1, tok::l_paren)) return;
    const std::optional<size_t> end = closing(*close + 1, tok::r_paren);
    if (!end) return;
    std::string launch = ", ::__npusan_launch(";
    for (size_t i = open + 1; i < *close; ++i) {
      const std::string spelling = tokens_[i].spelling();
      // Neither of these can move into another line.
      if (spelling.find_first_of("\r\n") != std::string::npos ||
          tokens_[i].inDirective != tokens_[open].inDirective)
        return;
      if (i > open + 1 && endOf(i - 1) != offsetOf(i)) launch += ' ';
      launch += spelling;
    }
    for (size_t i = open; i <= *close; ++i) blankOut(i);
    edits_.push_back({endOf(*end), 0, launch + ")"});
  }

  bool startsStatement(size_t i) const {
    return i == 0 || is(i - 1, tok::semi) || is(i - 1, tok::l_brace) || is(i - 1, tok::r_brace) ||
           (tokens_[i - 1].inDirective && tokens_[i].startsLine);
  }

  // Clang allows no address space on an automatic variable.
  bool declaresOnChipArray(size_t i) const {
    if (!is_contained({"__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__", "__fbuf__", "__biasbuf__"},
                      tokens_[i].text) ||
        !startsStatement(i)) {
      return false;
    }
    size_t next = i + 1;
    while (is(next, tok::raw_identifier) || is(next, tok::coloncolon) || is(next, tok::less) ||
           is(next, tok::greater)) {
      if (tokens_[next++].text == "operator") return false;
    }
    return next > i + 2 && is(next, tok::l_square);
  }

  // A subscript follows an expression; the attribute follows a specifier or nothing.
  bool isPlacementAttribute(size_t i) const {
    return is(i, tok::l_square) && is(i + 2, tok::r_square) && tokens_[i + 1].text == "aicore" &&
           is(i + 3, tok::raw_identifier);
  }

  std::string source_;
  std::vector<Token> tokens_;
  std::vector<Edit> edits_;
};

}  // namespace

std::optional<std::string> rewriteSource(StringRef source) { return Rewriter(source).run(); }

}  // namespace npusan::driver
