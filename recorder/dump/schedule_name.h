// The value of `--schedule`, which `npusan run` checks and the programs under it follow.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recorder/dump/site_table.h"

namespace npusan {

struct ScheduleName {
  enum class Kind : u8 { Eager, Late, LateLine, Seed };
  static constexpr const char* kForms = "eager, late, late:FILE:LINE or seed:N";

  static std::optional<ScheduleName> parse(std::string_view text);
  std::string text() const;

  // For each site of a module, whether its stack passes through the line.
  std::vector<bool> sitesOnLine(const SiteTable& table) const;

  Kind kind = Kind::Eager;
  u64 number = 0;    // the seed or the line
  std::string file;  // the end of a path
};

}  // namespace npusan
