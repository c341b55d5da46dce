// Sorting and merging. Of equal scores the earlier comes first.
#include "emulator/execute/vector.h"
#include "emulator/execute/vector/lanes.h"

namespace npusan::model {
namespace {

struct Entry {
  u32 score;
  u32 index;
};
static_assert(sizeof(Entry) == kEntryBytes);

// Returns how many entries it took from each list, as get_vms4_sr does.
u64 mergeOnce(Core& core, const Merge& in, u64 skippedBytes) {
  std::array<std::vector<Entry>, Merge::kLists> lists;
  for (u32 list = 0; list < Merge::kLists; ++list) {
    lists[list].resize(in.lengthOf(list));
    if (!lists[list].empty())
      core.read(inUb(in.lists[list] + skippedBytes), lists[list].data(), lists[list].size() * sizeof(Entry));
  }
  std::array<u16, Merge::kLists> taken{};
  const auto rankOfHead = [&](u32 list) {
    return taken[list] < lists[list].size() ? rankOfScore(in.type, lists[list][taken[list]].score)
                                            : INT64_MIN;
  };
  std::vector<Entry> merged;
  merged.reserve(in.totalLength());
  while (merged.size() < in.totalLength()) {
    const u32 best = std::ranges::max({0U, 1U, 2U, 3U}, {}, rankOfHead);
    merged.push_back(lists[best][taken[best]++]);
    if (in.stopsEarly && taken[best] == lists[best].size()) break;
  }
  core.write(inUb(in.dst + skippedBytes), merged.data(), merged.size() * sizeof(Entry));
  return std::bit_cast<u64>(taken);
}

}  // namespace

void execute(Core& core, const Sort& in) {
  const u64 size = bytesOf(in.type);
  for (u64 first = 0; first < u64{in.repeats} * Sort::kEntries; first += Sort::kEntries) {
    std::array<Entry, Sort::kEntries> entries{};
    for (u32 i = 0; i < Sort::kEntries; ++i) {
      core.read(inUb(in.scores + (first + i) * size), &entries[i].score, size);
      entries[i].index = core.load<u32>(inUb(in.indices + (first + i) * sizeof(u32)));
    }
    const auto rankOf = [&in](Entry entry) { return rankOfScore(in.type, entry.score); };
    for (auto* next = entries.begin(); next != entries.end(); ++next) {
      std::rotate(std::ranges::upper_bound(entries.begin(), next, rankOf(*next), std::greater{}, rankOf),
                  next, next + 1);
    }
    core.store(inUb(in.dst + first * kEntryBytes), entries);
  }
}

void execute(Core& core, const Merge& in) {
  // Stopping early allows only one repeat.
  const u64 repeats = in.stopsEarly ? std::min<u64>(in.repeats, 1) : in.repeats;
  for (u64 repeat = 0; repeat < repeats; ++repeat) {
    core.state.registers[Register::MergeCounts] =
        mergeOnce(core, in, repeat * in.totalLength() * kEntryBytes);
  }
}

}  // namespace npusan::model
