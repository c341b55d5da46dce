#include <algorithm>

#include "compiler_pass/ir/statements.h"
#include "driver/rewrite.h"
#include "host_analyzer/patch/source_file.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/targets.h"

namespace npusan::fuzz {
namespace {

std::string lineBreaksOf(std::string text) {
  std::erase_if(text, [](char letter) { return letter != '\n' && letter != '\r'; });
  return text;
}

void rewriteLaunches(const std::string& source, driver::LaunchArguments arguments) {
  const std::optional<std::string> rewritten = driver::rewriteSource(source, arguments);
  if (!rewritten) return;
  const auto mentions = [&source](const char* word) { return source.find(word) != std::string::npos; };
  require(lineBreaksOf(*rewritten) == lineBreaksOf(source), "every line keeps its number");
  require(*rewritten != source, "a source that needs no change is not copied");
  require(mentions("<") || mentions("__") || mentions("aicore") || mentions("bisheng"),
          "plain C++ is left alone");
  size_t size = source.size();
  for (const pass::Growth growth : driver::growthsOf(source, arguments)) size += growth.bytes;
  require(size == rewritten->size(), "the growths add up");
}

// Before the statement at the middle of each line.
void insertCode(std::string_view text) {
  const SourceFile source{std::string(text)};
  for (u32 number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const Frame frame{.text = line, .line = number, .column = static_cast<u32>(line.size() / 2 + 1)};
    source.stillHolds(frame);
    const Statement* statement = source.statementAt(frame);
    if (statement == nullptr || !statement->obstacle.empty()) continue;
    const std::vector<SourceEdit> edits = source.insertBefore(*statement, {"#if A", "f();"});
    require(std::ranges::is_sorted(edits, {}, &SourceEdit::offset) &&
                edits.back().offset <= source.bytes().size(),
            "edits lie in the file, in order");
  }
}

}  // namespace

void fuzzRewriter(std::string_view text) {
  for (const auto arguments : {driver::LaunchArguments::AsWritten, driver::LaunchArguments::Converted})
    rewriteLaunches(std::string(text), arguments);
  driver::rewriteLibrary(text);
  driver::rewriteMacroOption(text);
  pass::Statements(std::string(text)).at(text.size() / 2);
  insertCode(text);
}

}  // namespace npusan::fuzz
