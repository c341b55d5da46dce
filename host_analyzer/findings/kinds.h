// The kinds of finding, and what each means.
#pragma once

#include <string_view>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

NPUSAN_ENUM(Severity, note, warning, error)
NPUSAN_ENUM(Tool, memcheck, racecheck, initcheck, synccheck)

NPUSAN_ENUM(Kind, OutOfBounds, Misaligned, InvalidOperand, UseAfterFree, InvalidFree, Race, CacheHazard,
            UninitializedRead, Deadlock, FlagMisuse, StateLeak, Leak, UnusedMemory, RedundantSync,
            CollectiveMismatch, ApiMisuse, Trap, TilingFault)

struct KindInfo {
  Kind kind;
  std::string_view name;
  Tool tool;
  Severity severity;  // unless a finding has a reason to be milder
  // For `npusan explain`, SARIF rules and the HTML report.
  std::string_view title;
  std::string_view meaning;
  std::string_view remedy;
  std::string_view example;  // faulty code, with the fix in a comment
};

const KindInfo& infoOf(Kind kind);
std::vector<Kind> allKinds();

}  // namespace npusan
