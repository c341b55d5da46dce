#include "recorder/dump/schedule_name.h"

#include <fmt/format.h>

#include <charconv>

namespace npusan {

std::optional<ScheduleName> ScheduleName::parse(std::string_view text) {
  constexpr std::string_view kLate = "late:";
  if (text == "eager") return ScheduleName{Kind::Eager};
  if (text == "late") return ScheduleName{Kind::Late};
  const std::string_view head = text.substr(0, text.rfind(':'));
  if (head == text) return std::nullopt;
  u64 number = 0;
  const char* end = text.data() + text.size();
  const auto [parsed, error] = std::from_chars(text.data() + head.size() + 1, end, number);
  if (error != std::errc() || parsed != end) return std::nullopt;
  if (head == "seed") return ScheduleName{Kind::Seed, number};
  if (!head.starts_with(kLate) || head == kLate) return std::nullopt;
  return ScheduleName{Kind::LateLine, number, std::string(head.substr(kLate.size()))};
}

std::string ScheduleName::text() const {
  if (kind == Kind::Seed) return fmt::format("seed:{}", number);
  if (kind == Kind::LateLine) return fmt::format("late:{}:{}", file, number);
  return kind == Kind::Late ? "late" : "eager";
}

std::vector<bool> ScheduleName::sitesOnLine(const SiteTable& table) const {
  std::vector<bool> onLine;
  onLine.reserve(table.entries.size());
  for (const SiteEntry& site : table.entries) {
    const bool here = kind == Kind::LateLine && site.line == number && site.file < table.strings.size() &&
                      ("/" + table.strings[site.file]).ends_with("/" + file);
    onLine.push_back(here || (site.caller - 1 < onLine.size() && onLine[site.caller - 1]));
  }
  return onLine;
}

}  // namespace npusan
