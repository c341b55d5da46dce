// Sorting and merging. One undefined score leaves the whole order undefined. The records do not say
// where an entry goes, so each other field of entries with defined scores counts as defined unless none has
// it.
#include "host_analyzer/footprint/vector.h"
#include "host_analyzer/footprint/vector/overlap.h"

namespace npusan {
namespace {

using namespace lanes;

constexpr i64 entries(i64 count) { return count * kEntryBytes; }
i64 entries(const Merge& in, i64 count) { return count * in.entryBytes(); }

i64 consumedFrom(const Merge& in, u32 list) {
  return in.stopsEarly ? std::min<u32>(in.consumed[list], in.lengthOf(list)) : in.lengthOf(list);
}

i64 mergedBytes(const Merge& in) {
  return entries(in, consumedFrom(in, 0) + consumedFrom(in, 1) + consumedFrom(in, 2) + consumedFrom(in, 3));
}

// Stopping early allows only one repeat.
Dim repeatsOf(const Merge& in) {
  return {in.stopsEarly ? std::min<i64>(in.repeats, 1) : in.repeats, entries(in, in.totalLength())};
}

constexpr i64 kIndexBytes = sizeof(u32);

struct Entries {
  Address start;
  i64 count;
  i64 entryBytes;

  Address field(i64 entry, i64 offset) const { return start + (entry * entryBytes + offset); }
};

void spoilField(Flow& flow, const Entries& list, i64 offset, i64 size, Address cause) {
  for (i64 entry = 0; entry < list.count; ++entry) flow.mix(list.field(entry, offset), size, cause, size);
}

// The first entry's field that is undefined, or that is not.
std::optional<Address> findField(Flow& flow, std::span<const Entries> lists, i64 offset, i64 size,
                                 bool undefined) {
  for (const Entries& list : lists) {
    for (i64 entry = 0; entry < list.count; ++entry) {
      if (flow.undefined(list.field(entry, offset), size) == undefined) return list.field(entry, offset);
    }
  }
  return std::nullopt;
}

void traceReordering(Flow& flow, const Entries& dst, std::span<const Entries> sources, Type type,
                     bool ofProposals) {
  const auto isSpoilt = [&flow](const Entries& list) {
    return flow.undefined(list.start, list.count * list.entryBytes);
  };
  if (std::ranges::none_of(sources, isSpoilt)) return;
  const i64 scoreBytes = bytesOf(type);
  if (const auto score =
          findField(flow, sources, ofProposals ? kScoreField * scoreBytes : 0, scoreBytes, true))
    return flow.mix(dst.start, dst.count * dst.entryBytes, *score, scoreBytes);
  const i64 size = ofProposals ? scoreBytes : kIndexBytes;
  for (i64 offset = ofProposals ? 0 : size; offset < dst.entryBytes; offset += size) {
    if (findField(flow, sources, offset, size, false)) continue;
    if (const auto cause = findField(flow, sources, offset, size, true))
      spoilField(flow, dst, offset, size, *cause);
  }
}

bool mayRepeat(const Merge& in) {
  for (u32 list = 1; list < Merge::kLists; ++list) {
    if (in.lengthOf(list) != in.lengthOf(0) ||
        in.lists[list] != in.lists[list - 1] + entries(in, in.lengths[0]))
      return false;
  }
  return !in.stopsEarly;
}

}  // namespace

void describe(const Sort& in, Footprint& footprint) {
  const i64 count = i64{in.repeats} * Sort::kEntries;
  footprint.reads(inUb(in.scores)).add(0, count * bytesOf(in.type));
  footprint.reads(inUb(in.indices)).add(0, count * i64{sizeof(u32)});
  footprint.writes(inUb(in.dst)).add(0, entries(count));
  const auto dense = [](u64 start, i64 laneBytes) {
    return Layout::packed(inUb(start), laneBytes * 8, laneBytes * Sort::kEntries);
  };
  const Enabled enabled = Enabled::rows(count, Sort::kEntries);
  checkOverlap(footprint, 0, enabled, dense(in.dst, kEntryBytes), dense(in.scores, bytesOf(in.type)));
  checkOverlap(footprint, 1, enabled, dense(in.dst, kEntryBytes), dense(in.indices, sizeof(u32)));
}

void trace(const Sort& in, Flow& flow) {
  const i64 scoreBytes = i64{Sort::kEntries} * bytesOf(in.type);
  for (i64 repeat = 0; repeat < in.repeats; ++repeat) {
    const Address dst = inUb(in.dst + repeat * entries(Sort::kEntries));
    const Address indices = inUb(in.indices + repeat * Sort::kEntries * kIndexBytes);
    if (flow.whollyUndefined(indices, Sort::kEntries * kIndexBytes))
      spoilField(flow, {dst, Sort::kEntries, kEntryBytes}, kIndexBytes, kIndexBytes, indices);
    flow.mix(dst, entries(Sort::kEntries), inUb(in.scores + repeat * scoreBytes), scoreBytes);
  }
}

void describe(const Merge& in, Footprint& footprint) {
  footprint.require(in.validLists == 0b11 || in.validLists == 0b111 || in.validLists == 0b1111,
                    "its first 2, 3 or 4 lists to be valid");
  footprint.require(in.repeats <= 1 || mayRepeat(in),
                    "four equal, adjacent lists and no early stop to repeat");
  for (u32 list = 0; list < Merge::kLists; ++list) {
    footprint.require(in.lengthOf(list) <= 4095, "lists of at most 4095 entries");
    const Footprint::Builder whole = footprint.reads(inUb(in.lists[list]), in.entryBytes());
    whole.add(0, entries(in, in.lengthOf(list)), {repeatsOf(in)});
    if (!in.stopsEarly) continue;
    whole->role = Role::Touched;
    footprint.reads(inUb(in.lists[list]), in.entryBytes())
        .add(0, entries(in, consumedFrom(in, list)), {repeatsOf(in)})
        ->role = Role::Values;
  }
  footprint.writes(inUb(in.dst), in.ofProposals ? in.entryBytes() : 0)
      .add(0, mergedBytes(in), {repeatsOf(in)});
  for (u32 source = 0; source + 1 < footprint.operands.size(); ++source) requireDisjoint(footprint, source);
}

void trace(const Merge& in, Flow& flow) {
  const auto [repeats, pitch] = repeatsOf(in);
  for (i64 repeat = 0; repeat < repeats; ++repeat) {
    std::array<Entries, Merge::kLists> lists{};
    for (u32 list = 0; list < Merge::kLists; ++list)
      lists[list] = {inUb(in.lists[list] + repeat * pitch), consumedFrom(in, list), in.entryBytes()};
    const Entries dst{inUb(in.dst + repeat * pitch), mergedBytes(in) / in.entryBytes(), in.entryBytes()};
    traceReordering(flow, dst, lists, in.type, in.ofProposals);
  }
}

void describe(const MoveProposalField& in, Footprint& footprint) {
  footprint.require(in.field <= 5, "a field from 0 to 5");
  const i64 size = bytesOf(in.type);
  const i64 count = i64{in.repeats} * kProposalsPerRepeat;
  const auto add = [&](const Footprint::Builder& operand, bool ofProposals) {
    ofProposals ? operand.add(in.field * size, size, {{count, kProposalFields * size}})
                : operand.add(0, count * size);
  };
  add(footprint.reads(inUb(in.src)), in.extracts);
  add(footprint.writes(inUb(in.dst)), !in.extracts);
}

void trace(const MoveProposalField& in, Flow& flow) {
  const i64 size = bytesOf(in.type);
  for (i64 i = 0; i < i64{in.repeats} * kProposalsPerRepeat; ++i) {
    const i64 field = i * kProposalFields + in.field;
    flow.copy(inUb(in.dst + (in.extracts ? i : field) * size),
              inUb(in.src + (in.extracts ? field : i) * size), size);
  }
}

void describe(const SortProposals& in, Footprint& footprint) {
  const i64 bytes = i64{in.repeats} * kProposalsPerRepeat * kProposalFields * bytesOf(in.type);
  footprint.reads(inUb(in.src)).add(0, bytes);
  footprint.writes(inUb(in.dst)).add(0, bytes);
}

void trace(const SortProposals& in, Flow& flow) {
  const i64 size = i64{kProposalFields} * bytesOf(in.type);
  for (i64 repeat = 0; repeat < in.repeats; ++repeat) {
    const auto listAt = [&](u64 start) {
      return Entries{inUb(start + repeat * kProposalsPerRepeat * size), kProposalsPerRepeat, size};
    };
    traceReordering(flow, listAt(in.dst), std::array{listAt(in.src)}, in.type, true);
  }
}

}  // namespace npusan
