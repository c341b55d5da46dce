#include "host_analyzer/patch/source_file.h"

#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>

#include "host_analyzer/base/words.h"

namespace npusan {
namespace {

constexpr std::string_view kUtf8Mark = "\uFEFF";
constexpr std::string_view kLineBlanks = " \t\f\v\r\n";
// A site table keeps no more than these.
constexpr size_t kKeptOfLine = 400;
constexpr size_t kKeptOfStatement = 2000;

bool isHighByte(u8 byte) { return byte > '\x7F'; }
// In GBK and its like, a character's second byte may be any from '@' up, a backslash or a brace too.
bool isAlwaysAscii(u8 byte) { return byte < '@'; }

// As for the compiler, a carriage return on its own ends a line.
bool endsLine(std::string_view text, size_t offset) {
  return text[offset] == '\n' || (text[offset] == '\r' && !text.substr(offset).starts_with("\r\n"));
}

std::string withLineFeeds(std::string text) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (endsLine(text, i)) text[i] = '\n';
  }
  return text;
}

std::string withoutFalseAscii(std::string text, bool isUtf8) {
  if (text.starts_with(kUtf8Mark)) text.replace(0, kUtf8Mark.size(), kUtf8Mark.size(), ' ');
  for (size_t i = 0; !isUtf8 && i + 1 < text.size(); ++i) {
    if (isHighByte(text[i]) && !isAlwaysAscii(text[i + 1])) text[++i] = '\x80';
  }
  return text;
}

// What a line has in common with itself in another charset.
std::string skeletonOf(std::string_view text) {
  std::string skeleton;
  std::ranges::copy_if(text, std::back_inserter(skeleton), isAlwaysAscii);
  return skeleton;
}

std::string_view withoutBlanks(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(kLineBlanks) + 1);
  return text.substr(std::min(text.find_first_not_of(kLineBlanks), text.size()));
}

// One that ends with its line.
bool isLineComment(std::string_view text) {
  text = withoutBlanks(text);
  return text.starts_with("//") && !text.ends_with('\\') && text.find("*/") == text.npos;
}

}  // namespace

SourceFile::SourceFile(std::string bytes)
    : bytes_(std::move(bytes)),
      isUtf8_(utf8::is_valid(bytes_)),
      lineStarts_{bytes_.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0},
      layout_(withLineFeeds(withoutFalseAscii(bytes_, isUtf8_))) {
  for (size_t i = 0; i < bytes_.size(); ++i) {
    if (endsLine(bytes_, i)) lineStarts_.push_back(i + 1);
  }
  lineStarts_.push_back(bytes_.size());
}

u32 SourceFile::lineAt(size_t offset) const {
  return std::upper_bound(lineStarts_.begin(), lineStarts_.end() - 1, offset) - lineStarts_.begin();
}

std::string_view SourceFile::textOfLine(u32 line) const {
  if (line == 0 || line >= lineStarts_.size()) return {};
  return std::string_view(bytes_).substr(startOfLine(line), startOfLine(line + 1) - startOfLine(line));
}

std::string SourceFile::indentOfLine(u32 line) const {
  const std::string_view text = textOfLine(line);
  return std::string(text.substr(0, text.find_first_not_of(" \t")));
}

bool SourceFile::stillHolds(const Frame& frame) const {
  std::string_view line = textOfLine(frame.line);
  line = line.substr(0, line.find_last_not_of(kLineBlanks) + 1);
  const auto matches = [&frame](std::string_view now, std::string_view then) {
    return frame.text.size() < kKeptOfLine ? now == then : now.starts_with(then);
  };
  const bool converted = std::ranges::any_of(line, isHighByte) && std::ranges::any_of(frame.text, isHighByte);
  if (!(converted ? matches(skeletonOf(line), skeletonOf(frame.text)) : matches(line, frame.text)))
    return false;
  // The compiler's spelling leaves out the bodies of lambdas, and joins strings.
  const std::string_view statement = frame.statement;
  const bool comparable = statement.size() <= kKeptOfStatement &&
                          statement.find_first_of("{\"#") == statement.npos &&
                          std::ranges::none_of(statement, isHighByte);
  return !comparable || layout_.spells(statement);
}

const Statement* SourceFile::statementAt(const Frame& frame) const {
  const std::string_view line = textOfLine(frame.line);
  if (frame.column == 0 || line.empty()) return nullptr;
  const std::string_view before = frame.text.substr(0, frame.column - 1);
  size_t offset = frame.column - 1;
  if (!line.starts_with(before)) {
    offset = 0;
    for (const char byte : skeletonOf(before)) offset = line.find(byte, offset) + 1;
    offset += std::find_if(before.rbegin(), before.rend(), isAlwaysAscii) - before.rbegin();
  }
  return offset < line.size() ? layout_.statementAt(startOfLine(frame.line) + offset) : nullptr;
}

SourceEdit SourceFile::editAt(size_t offset, std::string text) const {
  const u32 line = lineAt(offset);
  const std::string_view before = textOfLine(line).substr(0, offset - startOfLine(line));
  const size_t characters =
      isUtf8_ ? charactersIn(before, before.size())
              : before.size() -
                    std::ranges::count_if(withoutFalseAscii(std::string(before), false), isHighByte) / 2;
  return {offset, line, static_cast<u32>(characters + 1), std::move(text)};
}

std::vector<SourceEdit> SourceFile::insertBefore(const Statement& statement,
                                                 const std::vector<std::string>& code) const {
  const std::string_view all = bytes_;
  u32 line = lineAt(statement.begin);
  const std::string indent = indentOfLine(line);
  const std::string_view own = textOfLine(line);
  const std::string lineEnd = own.ends_with("\r\n") ? "\r\n" : own.ends_with('\r') ? "\r" : "\n";
  const size_t lineAfter = startOfLine(lineAt(statement.end - 1) + 1);
  const std::string_view rest = all.substr(statement.end, lineAfter - statement.end);

  bool onOwnLines = startOfLine(line) + indent.size() == statement.begin;
  if (const std::optional<size_t> head = statement.headEnd) {
    onOwnLines = onOwnLines && (withoutBlanks(rest).empty() || isLineComment(rest)) &&
                 lineAfter < all.size() && all.substr(*head, statement.begin - *head).find('#') == all.npos;
  }
  if (!onOwnLines) {
    std::string text;
    for (const std::string& each : code) {
      const std::string gap = each.starts_with('#') ? lineEnd + indent : "";
      text.append(gap).append(each).append(gap.empty() ? " " : gap);
    }
    if (!statement.headEnd) return {editAt(statement.begin, text)};
    return {editAt(statement.begin, "{ " + text), editAt(statement.end, " }")};
  }

  std::string lines;
  for (const std::string& each : code) lines.append(indent).append(each).append(lineEnd);
  while (isLineComment(textOfLine(line - 1))) --line;
  if (!statement.headEnd) return {editAt(startOfLine(line), lines)};
  return {editAt(*statement.headEnd, " {"), editAt(startOfLine(line), lines),
          editAt(lineAfter, indentOfLine(lineAt(*statement.headEnd)) + "}" + lineEnd)};
}

}  // namespace npusan
