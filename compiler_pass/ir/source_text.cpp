#include "compiler_pass/ir/source_text.h"

#include <iconv.h>

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

std::optional<std::string> convertedToUtf8(StringRef source, const std::string& charset) {
  if (charset.empty() || source.starts_with(kByteOrderMark)) return std::nullopt;
  constexpr size_t kMostBytesOfCharacter = 4;
  std::string text(kMostBytesOfCharacter * source.size(), '\0');
  char* from = const_cast<char*>(source.data());
  char* to = text.data();
  size_t unread = source.size();
  size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", charset.c_str());
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread == 0) return text;
  return std::string(count(text, '\n'), '\n') + "#error this line is not in " + charset +
         ", which -finput-charset names\n";
}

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
