#include "operators/base/text.h"

#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include <map>
#include <random>

namespace npusan::op {

std::string foldedName(StringRef name) {
  std::string folded = name.lower();
  std::erase(folded, '_');
  return folded;
}

Words partsOf(StringRef text, char separator) {
  Words parts;
  for (const StringRef part : llvm::split(text, separator)) {
    if (!part.trim().empty()) parts.push_back(part.trim().str());
  }
  return parts;
}

std::vector<Words> matchesOf(const llvm::Regex& pattern, StringRef text) {
  std::vector<Words> matches;
  for (llvm::SmallVector<StringRef> groups; pattern.match(text, &groups) && !groups[0].empty();) {
    matches.emplace_back(groups.begin(), groups.end());
    text = text.drop_front(groups[0].end() - text.begin());
  }
  return matches;
}

std::string withoutComments(StringRef source) {
  std::string text = source.str();
  for (size_t at = 0; at < text.size(); ++at) {
    const StringRef rest = source.drop_front(at);
    if (rest.front() == '"') {
      while (++at < text.size() && text[at] != '"' && text[at] != '\n') at += text[at] == '\\' ? 1 : 0;
    } else if (rest.starts_with("//") || rest.starts_with("/*")) {
      const bool block = rest[1] == '*';
      const size_t length = std::min(rest.find(block ? "*/" : "\n", 2), rest.size()) + (block ? 2 : 0);
      for (const size_t end = std::min(at + length, text.size()); at < end; ++at)
        text[at] = text[at] == '\n' ? '\n' : ' ';
      --at;
    }
  }
  return text;
}

const std::string& sourceText(const fs::path& file) {
  static std::map<std::string, std::string> texts;
  const auto known = texts.find(file);
  return known != texts.end() ? known->second : texts[file] = withoutComments(readFile(file));
}

fs::path draftNameFor(const fs::path& file) {
  return fmt::format("{}-draft{:08x}", file.native(), std::random_device()());
}

void writeWhole(const fs::path& file, StringRef text) {
  const fs::path draft = draftNameFor(file);
  const auto tidy = llvm::make_scope_exit([&draft] { unlink(draft.c_str()); });
  const FileDescriptor out(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (out.get() < 0) failWithErrno("cannot write " + file.native());
  writeAll(out.get(), text, file);
  if (std::rename(draft.c_str(), file.c_str()) != 0) failWithErrno("cannot write " + file.native());
}

std::vector<fs::path> entriesOf(const fs::path& folder) {
  std::error_code absent;
  std::vector<fs::path> entries(fs::directory_iterator(folder, absent), {});
  std::ranges::sort(entries);
  return entries;
}

std::vector<fs::path> filesBelow(const fs::path& folder) {
  std::error_code absent;
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, absent)) {
    if (entry.is_regular_file(absent)) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

std::string includeOf(const fs::path& file) {
  if (file.native().find_first_of("\"\n\r") != std::string::npos)
    throw UsageError(
        fmt::format("cannot compile {}, as its path holds a quote or a line break", file.native()));
  return fmt::format("#include \"{}\"\n", file.native());
}

std::string stringLiteralOf(StringRef text) {
  std::string literal;
  llvm::raw_string_ostream(literal).write_escaped(text);
  return '"' + literal + '"';
}

std::string shellWordOf(StringRef text) {
  // A report would show these bytes as something else.
  if (!llvm::json::isUTF8(text) || llvm::any_of(text, [](unsigned char byte) { return std::iscntrl(byte); }))
    return "$'" + replaceAll(StringRef(stringLiteralOf(text)).drop_front().drop_back(), "'", "\\'") + "'";
  const bool safe = !text.empty() && llvm::all_of(text, [](char letter) {
    return llvm::isAlnum(letter) || StringRef("_-+=/.,:@").contains(letter);
  });
  return safe ? text.str() : "'" + replaceAll(text, "'", "'\\''") + "'";
}

}  // namespace npusan::op
