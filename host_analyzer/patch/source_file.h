// A source file's bytes as they are now, whatever its charset and line ends. Frames hold its lines in UTF-8.
#pragma once

#include "host_analyzer/base/stacks.h"
#include "host_analyzer/findings/source_edit.h"
#include "host_analyzer/patch/code_layout.h"

namespace npusan {

class SourceFile {
 public:
  explicit SourceFile(std::string bytes);

  const std::string& bytes() const { return bytes_; }
  const CodeLayout& layout() const { return layout_; }

  // Whether the frame's line and statement are still what was compiled.
  bool stillHolds(const Frame& frame) const;
  const Statement* statementAt(const Frame& frame) const;

  // Adds braces where the statement needs them.
  std::vector<SourceEdit> insertBefore(const Statement& statement,
                                       const std::vector<std::string>& code) const;

 private:
  // From 1. A line includes its end.
  u32 lineAt(size_t offset) const;
  size_t startOfLine(u32 line) const { return lineStarts_[line - 1]; }
  std::string_view textOfLine(u32 line) const;
  std::string indentOfLine(u32 line) const;
  SourceEdit editAt(size_t offset, std::string text) const;

  std::string bytes_;
  bool isUtf8_;
  std::vector<size_t> lineStarts_;  // and the end of the file
  CodeLayout layout_;
};

}  // namespace npusan
