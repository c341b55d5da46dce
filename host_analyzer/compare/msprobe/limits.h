// These bound the memory that one operation takes, however large or well compressed its file is.
#pragma once

#include <fmt/format.h>

#include "host_analyzer/compare/base/runs.h"

namespace npusan::compare::msprobe {

constexpr u64 kMaxEntryValues = 1'000'000;
constexpr u64 kMaxEntryBytes = u64{32} << 20U;
constexpr size_t kMaxNesting = 256;
constexpr size_t kMaxModules = 64;  // around an operation; those further out are not shown

inline void requireEntryFits(u64 values, u64 bytes) {
  if (values > kMaxEntryValues)
    throw Refusal(fmt::format("an entry has more than {} values", kMaxEntryValues));
  if (bytes > kMaxEntryBytes)
    throw Refusal(fmt::format("an entry is larger than {} MiB", kMaxEntryBytes >> 20U));
}

inline void requireRoomToNest(size_t open) {
  if (open >= kMaxNesting) throw Refusal(fmt::format("it nests more than {} deep", kMaxNesting));
}

inline void requireRowFits(u64 row, size_t cells, size_t bytes) {
  constexpr size_t kMaxColumns = 16384;  // as in a spreadsheet
  constexpr size_t kMaxRowBytes = size_t{16} << 20U;
  if (cells > kMaxColumns) throw Refusal(fmt::format("row {} has too many columns", row));
  if (bytes > kMaxRowBytes)
    throw Refusal(fmt::format("row {} is longer than {} MiB", row, kMaxRowBytes >> 20U));
}

}  // namespace npusan::compare::msprobe
