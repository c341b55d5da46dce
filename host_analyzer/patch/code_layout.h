// Where the statements of a C++ source begin and end, by its tokens alone, and whether code can go before
// them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace npusan {

// An `if` includes its branches.
struct Statement {
  size_t begin;
  size_t end = 0;
  // If it is the body of an `if`, an `else` or a loop and has no braces: the end of the token before it.
  std::optional<size_t> headEnd;
  bool inLoop;
  std::string_view obstacle;  // why nothing can go before it, such as "is the head of a loop"
};

class CodeLayout {
 public:
  // No byte of `text` that is part of a longer character may look like ASCII.
  explicit CodeLayout(std::string_view text);

  // The innermost that holds the token at this offset. Null in a directive or a comment.
  const Statement* statementAt(size_t offset) const;
  // Whether the code has this text, if blanks, comments and directives are left out of both.
  bool spells(std::string_view code) const;

 private:
  class Parser;
  struct Token {
    size_t begin;
    size_t end;
    bool afterConditional = false;        // such as #if or #endif
    std::optional<size_t> alternativeTo;  // after #else or #elif: the token that follows the #if
    bool opensBlock = false;              // and not an initialiser
    std::optional<size_t> statement;
  };

  void scan(std::string_view text);

  std::vector<Token> tokens_;
  std::vector<Statement> statements_;
  std::string spelling_;
};

}  // namespace npusan
