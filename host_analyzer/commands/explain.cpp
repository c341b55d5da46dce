#include "host_analyzer/commands/explain.h"

#include <sstream>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/findings/rules.h"

namespace npusan {
namespace {

std::string wrapped(std::string_view paragraph) {
  constexpr size_t kWidth = 78;
  std::istringstream words{std::string(paragraph)};
  std::string text;
  size_t lineStart = 0;
  for (std::string word; words >> word; text += word) {
    if (text.empty()) continue;
    const bool fits = text.size() - lineStart + word.size() < kWidth;
    text += fits ? ' ' : '\n';
    if (!fits) lineStart = text.size();
  }
  return text;
}

std::string indented(std::string_view code) { return replaceAll(std::string(code), "\n", "\n    "); }

}  // namespace

ExitStatus explainCommand(const std::string& kind) {
  for (const Kind each : allKinds()) {
    const KindInfo& info = infoOf(each);
    const KindInfo& about = infoOf(each);
    if (kind.empty()) fmt::print("{:<20}{:<9}{}\n", info.name, nameOf(info.severity), about.title);
    if (kind != info.name) continue;
    fmt::print("{}: {} ({}, {})\n\n{}\n\n{}\n\n    {}\n", info.name, about.title, nameOf(info.severity),
               nameOf(info.tool), wrapped(about.meaning), wrapped(about.remedy), indented(about.example));
    for (const RuleInfo& rule : furtherRules()) {
      if (rule.kind == each) fmt::print("\n{}\n\n    {}\n", wrapped(rule.meaning), indented(rule.example));
    }
    return ExitStatus::Clean;
  }
  if (!kind.empty()) throw UsageError(fmt::format("unknown kind '{}'; `npusan explain` lists them", kind));
  return ExitStatus::Clean;
}

}  // namespace npusan
