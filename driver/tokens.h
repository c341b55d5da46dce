// The tokens of a source file, before any preprocessing.
#pragma once

#include <clang/Basic/TokenKinds.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace npusan::driver {

// A line can be continued before a token, and even within it.
struct Token {
  // Without its continuations.
  std::string spelling() const;
  // Its continuations, with spaces for the rest.
  std::string blank() const;

  clang::tok::TokenKind kind;
  llvm::StringRef text;
  bool startsLine;
  bool inDirective;
};

// The tokens point into `source`. Keywords are raw identifiers.
std::vector<Token> tokenize(const std::string& source);

}  // namespace npusan::driver
