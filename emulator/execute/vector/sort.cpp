// Sorting and merging. Of equal scores the earlier comes first.
#include <numeric>

#include "emulator/execute/vector.h"
#include "emulator/execute/vector/lanes.h"
#include "emulator/numbers/elements.h"

namespace npusan::model {
namespace {

struct Entry {
  u32 score;
  u32 index;
};
static_assert(sizeof(Entry) == kEntryBytes);

// Returns how many entries it took from each list, as get_vms4_sr does.
u64 mergeOnce(Core& core, const Merge& in, u64 skippedBytes) {
  const u64 size = in.entryBytes();
  std::array<std::vector<u8>, Merge::kLists> lists;
  for (u32 list = 0; list < Merge::kLists; ++list) {
    lists[list].resize(in.lengthOf(list) * size);
    if (!lists[list].empty())
      core.read(inUb(in.lists[list] + skippedBytes), lists[list].data(), lists[list].size());
  }
  std::array<u64, Merge::kLists> taken{};
  const auto headOf = [&](u32 list) { return &lists[list][taken[list] * size]; };
  const auto rankOfHead = [&](u32 list) {
    return taken[list] < in.lengthOf(list)
               ? rankOfScore(in.type, loadElement<u32>(headOf(list) + in.scoreOffset()))
               : INT64_MIN;
  };
  std::vector<u8> merged;
  merged.reserve(in.totalLength() * size);
  while (merged.size() < in.totalLength() * size) {
    const u32 best = std::ranges::max({0U, 1U, 2U, 3U}, {}, rankOfHead);
    merged.insert(merged.end(), headOf(best), headOf(best) + size);
    if (++taken[best] == in.lengthOf(best) && in.stopsEarly) break;
  }
  core.write(inUb(in.dst + skippedBytes), merged.data(), merged.size());
  const u32 countBits = in.ofProposals ? 13 : 16;
  u64 counts = 0;
  for (u32 list = 0; list < Merge::kLists; ++list) counts |= taken[list] << list * countBits;
  return counts;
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
        mergeOnce(core, in, repeat * in.totalLength() * in.entryBytes());
  }
}

void execute(Core& core, const MoveProposalField& in) {
  const u64 size = bytesOf(in.type);
  for (u64 i = 0; i < u64{in.repeats} * kProposalsPerRepeat; ++i) {
    const u64 field = i * kProposalFields + in.field;
    core.copy(inUb(in.dst + (in.extracts ? i : field) * size),
              inUb(in.src + (in.extracts ? field : i) * size), size);
  }
}

void execute(Core& core, const SortProposals& in) {
  const u64 size = u64{kProposalFields} * bytesOf(in.type);
  std::vector<u8> proposals(kProposalsPerRepeat * size);
  const auto rankOf = [&](u64 index) {
    return std::pair(
        -rankOfScore(in.type,
                     loadElement<u32>(&proposals[index * size + u64{kScoreField} * bytesOf(in.type)])),
        index);
  };
  for (u64 first = 0; first < in.repeats * proposals.size(); first += proposals.size()) {
    core.read(inUb(in.src + first), proposals.data(), proposals.size());
    std::array<u64, kProposalsPerRepeat> order{};
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, rankOf);
    for (u64 i = 0; i < order.size(); ++i)
      core.write(inUb(in.dst + first + i * size), &proposals[order[i] * size], size);
  }
}

}  // namespace npusan::model
