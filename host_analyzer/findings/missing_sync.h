// What a race inside a core lacks, and how each dialect spells that.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host_analyzer/base/stacks.h"
#include "recorder/records/vector_functions.h"

namespace npusan {

// Id 6 is reserved and 7 belongs to auto-sync.
constexpr int kUserEventIds = 6;

enum class Dialect : u8 { Intrinsics, C, AscendC };

// A flag pair if it has an event id, a mem_bar if it has streams, and otherwise a pipe barrier.
struct Sync {
  Pipe from;
  Pipe to;
  std::optional<int> eventId;
  std::optional<std::pair<AccessStream, AccessStream>> streams;

  Pipe pipeOfBarrier() const { return from == to ? from : Pipe::ALL; }
  auto operator<=>(const Sync&) const = default;
};

// One statement, or two for a flag pair.
std::vector<std::string> codeOf(const Sync& sync, Dialect dialect);

struct MissingSync {
  StackId first;  // in program order
  StackId second;
  Sync sync;  // with no event id yet
  bool inLibraryTerms;

  auto operator<=>(const MissingSync&) const = default;
};

// Of all the occurrences of a race.
struct RaceCauses {
  std::set<MissingSync> own;
  std::set<MissingSync> inherited;  // an earlier race lacks it, and it would order this one too
  bool betweenCores = false;

  bool insideCore() const { return !own.empty() || !inherited.empty(); }
  void add(const RaceCauses& other);
};

}  // namespace npusan
