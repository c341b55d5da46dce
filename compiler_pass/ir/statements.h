// Divides C++ source into statements, by its tokens alone.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace npusan::pass {

// A statement is spelt without comments and layout, so that reformatting leaves it the same. The head of an
// `if`, a loop or a function is a statement apart from its body, and so is each directive.
// Fingerprints are made from these spellings: a change here loses users their baselines.
class Statements {
 public:
  explicit Statements(llvm::StringRef source);

  // That of the token at this offset, or else of the next one.
  llvm::StringRef at(size_t offset) const;

 private:
  class Divider;
  struct TokenEnd {
    size_t offset;
    size_t statement;
  };

  std::vector<std::string> spellings_;
  std::vector<TokenEnd> tokens_;
};

}  // namespace npusan::pass
