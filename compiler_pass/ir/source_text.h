// A source file as its author sees it, looked up by the lines and columns that Clang gives.
#pragma once

#include <optional>

#include "compiler_pass/ir/passes.h"
#include "compiler_pass/ir/statements.h"

namespace npusan::pass {

// The source in UTF-8, or nothing if it is that already. One that is not in `charset` becomes an #error on
// the line of its first wrong byte.
std::optional<std::string> convertedToUtf8(llvm::StringRef source, const std::string& charset);

struct SourcePlace {
  llvm::StringRef line;
  llvm::StringRef statement;
  unsigned column = 0;  // in `line`, from 1; 0 if it is not known
};

class SourceText {
 public:
  SourceText(llvm::StringRef contents, const Options& options);

  // A place in text that the driver added is that of the byte before.
  SourcePlace at(unsigned line, unsigned column) const;

 private:
  size_t writtenOffset(size_t lineStart, size_t lineEnd, unsigned column) const;

  unsigned markBytes_;  // of the byte order mark, which Clang counts as columns
  std::string text_;    // without it
  std::vector<size_t> lineStarts_{0};
  std::vector<Growth> growths_;
  Statements statements_;
};

}  // namespace npusan::pass
