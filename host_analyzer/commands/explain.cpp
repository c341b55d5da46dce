#include "host_analyzer/commands/explain.h"

#include <sstream>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/findings/kinds.h"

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

}  // namespace

ExitStatus explainCommand(const std::string& kind) {
  for (const Kind each : allKinds()) {
    const KindInfo& info = infoOf(each);
    const KindInfo& about = infoOf(each);
    if (kind.empty()) fmt::print("{:<20}{:<9}{}\n", info.name, nameOf(info.severity), about.title);
    if (kind != info.name) continue;
    fmt::print("{}: {} ({}, {})\n\n{}\n\n{}\n\n    {}\n", info.name, about.title, nameOf(info.severity),
               nameOf(info.tool), wrapped(about.meaning), wrapped(about.remedy),
               replaceAll(std::string(about.example), "\n", "\n    "));
    return ExitStatus::Clean;
  }
  if (!kind.empty()) throw UsageError(fmt::format("unknown kind '{}'; `npusan explain` lists them", kind));
  return ExitStatus::Clean;
}

}  // namespace npusan
