#include "compiler_pass/ir/source_text.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

SourceText::SourceText(StringRef contents, const Options& options)
    : markBytes_(contents.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0),
      text_(contents.drop_front(markBytes_)),
      statements_(text_) {
  for (size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n')) lineStarts_.push_back(i + 1);
  }
  lineStarts_.push_back(text_.size());
  if (options.growthsOf != nullptr) growths_ = options.growthsOf(text_);
}

SourcePlace SourceText::at(unsigned line, unsigned column) const {
  if (line == 0 || line >= lineStarts_.size()) return {.column = column};
  const size_t start = lineStarts_[line - 1];
  const size_t end = lineStarts_[line];
  if (line == 1 && column > markBytes_) column -= markBytes_;
  const size_t offset = column == 0 ? start : writtenOffset(start, end, column);
  return {StringRef(text_).slice(start, end), offset < end ? statements_.at(offset) : "",
          column == 0 ? 0 : static_cast<unsigned>(offset - start + 1)};
}

size_t SourceText::writtenOffset(size_t lineStart, size_t lineEnd, unsigned column) const {
  size_t offset = lineStart + column - 1;
  auto growth =
      partition_point(growths_, [lineStart](const Growth& next) { return next.offset < lineStart; });
  for (; growth != growths_.end() && growth->offset < lineEnd && growth->offset <= offset; ++growth) {
    if (static_cast<ptrdiff_t>(offset - growth->offset) < growth->bytes)
      return std::max(growth->offset, lineStart + 1) - 1;
    offset -= growth->bytes;
  }
  return offset;
}

}  // namespace npusan::pass
