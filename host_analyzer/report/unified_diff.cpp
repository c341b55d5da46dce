// A patch without git's own headers, so that `git apply` takes its paths from the working folder.
#include <algorithm>

#include "host_analyzer/base/words.h"
#include "host_analyzer/report/renderers.h"

namespace npusan {
namespace {

constexpr size_t kContextLines = 3;

struct DiffRow {
  char mark;
  std::string text;  // with its line end
};

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

std::vector<DiffRow> diffRowsOf(const EditedFile& file) {
  std::vector<DiffRow> rows;
  auto edit = file.edits.begin();
  for (std::string_view rest = file.bytes; !rest.empty();) {
    const size_t start = file.bytes.size() - rest.size();
    const std::string_view old = takeLine(rest);
    std::string edited(old);
    for (; edit != file.edits.end() && edit->offset < start + old.size(); ++edit)
      edited.insert(edit->offset - start + edited.size() - old.size(), edit->text);
    for (std::string_view lines = edited; !lines.empty();)
      rows.push_back({'+', std::string(takeLine(lines))});
    if (rows.back().text == old) {
      rows.back().mark = ' ';
    } else {
      rows.insert(rows.end() - 1, {'-', std::string(old)});
    }
  }
  return rows;
}

// As git writes a name: in C's quotes if need be, and with a tab after one that has blanks.
std::string nameInDiff(std::string_view side, std::string_view path) {
  std::string name(side);
  for (const u8 byte : path) {
    const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '#';
    name += plain ? std::string(1, byte) : fmt::format("\\{:03o}", byte);
  }
  if (name.find('\\') != name.npos) return '"' + name + '"';
  return name.find(' ') != name.npos ? name + '\t' : name;
}

std::string hunksOf(const std::vector<DiffRow>& rows) {
  const auto changed = [](const DiffRow& row) { return row.mark != ' '; };
  const auto linesBefore = [&rows](auto row, char otherSide) {
    return row - rows.begin() - std::ranges::count(rows.begin(), row, otherSide, &DiffRow::mark);
  };
  std::string text;
  for (auto next = std::ranges::find_if(rows, changed); next != rows.end();) {
    const auto begin = std::ranges::prev(next, kContextLines, rows.begin());
    auto end = next;
    while (next != rows.end() && next - end <= 2 * static_cast<i64>(kContextLines)) {
      end = next + 1;
      next = std::find_if(end, rows.end(), changed);
    }
    end = std::ranges::next(end, kContextLines, rows.end());
    const auto range = [&](char otherSide) {
      const i64 before = linesBefore(begin, otherSide);
      return fmt::format("{},{}", before + 1, linesBefore(end, otherSide) - before);
    };
    text += fmt::format("@@ -{} +{} @@\n", range('+'), range('-'));
    for (auto row = begin; row != end; ++row)
      text += row->mark + row->text + (row->text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  }
  return text;
}

}  // namespace

std::string renderPatch(const Verdict& verdict, const ReportOptions& /*options*/) {
  std::string text = verdict.patch.empty() ? "npusan patch: nothing to add\n"
                                           : "npusan patch: apply it with `git apply`\n\n";
  for (const EditedFile& file : verdict.patch) {
    text += fmt::format("--- {}\n+++ {}\n{}", nameInDiff("a/", file.path), nameInDiff("b/", file.path),
                        hunksOf(diffRowsOf(file)));
  }
  return text;
}

}  // namespace npusan
