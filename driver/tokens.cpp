#include "driver/tokens.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/TargetParser/Triple.h>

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

}  // namespace

std::string Token::spelling() const {
  std::string letters;
  for (StringRef rest = text; !rest.empty();) {
    const size_t continuation = continuationAt(rest);
    if (continuation == 0) letters += rest.front();
    rest = rest.drop_front(std::max<size_t>(continuation, 1));
  }
  return letters;
}

std::string Token::blank() const {
  std::string spaces;
  while (spaces.size() < text.size()) {
    const StringRef rest = text.drop_front(spaces.size());
    const size_t continuation = continuationAt(rest);
    spaces += continuation == 0 ? " " : rest.take_front(continuation);
  }
  return spaces;
}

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

}  // namespace npusan::driver
