// Sorting and merging. One undefined score leaves the whole order undefined. The records do not say
// where an entry goes, so the indices of entries with defined scores count as defined unless none is.
#include "host_analyzer/footprint/vector.h"
#include "host_analyzer/footprint/vector/overlap.h"

namespace npusan {
namespace {

using namespace lanes;

constexpr i64 entries(i64 count) { return count * kEntryBytes; }

i64 consumedFrom(const Merge& in, u32 list) {
  return in.stopsEarly ? std::min<u32>(in.consumed[list], in.lengthOf(list)) : in.lengthOf(list);
}

i64 mergedBytes(const Merge& in) {
  return entries(consumedFrom(in, 0) + consumedFrom(in, 1) + consumedFrom(in, 2) + consumedFrom(in, 3));
}

// Stopping early allows only one repeat.
Dim repeatsOf(const Merge& in) {
  return {in.stopsEarly ? std::min<i64>(in.repeats, 1) : in.repeats, entries(in.totalLength())};
}

constexpr i64 kIndexBytes = sizeof(u32);

Address indexOfEntry(Address list, i64 entry) { return list + (entries(entry + 1) - kIndexBytes); }

void spoilIndices(Flow& flow, Address list, i64 count, Address cause) {
  for (i64 entry = 0; entry < count; ++entry)
    flow.mix(indexOfEntry(list, entry), kIndexBytes, cause, kIndexBytes);
}

void traceIndices(const Merge& in, i64 shift, Flow& flow) {
  for (u32 list = 0; list < Merge::kLists; ++list) {
    for (i64 entry = 0; entry < consumedFrom(in, list); ++entry) {
      if (!flow.undefined(indexOfEntry(inUb(in.lists[list] + shift), entry), kIndexBytes)) return;
    }
  }
  spoilIndices(flow, inUb(in.dst + shift), mergedBytes(in) / kEntryBytes,
               indexOfEntry(inUb(in.lists[0] + shift), 0));
}

bool mayRepeat(const Merge& in) {
  for (u32 list = 1; list < Merge::kLists; ++list) {
    if (in.lengthOf(list) != in.lengthOf(0) || in.lists[list] != in.lists[list - 1] + entries(in.lengths[0]))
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
      spoilIndices(flow, dst, Sort::kEntries, indices);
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
    const Footprint::Builder whole = footprint.reads(inUb(in.lists[list]), kEntryBytes);
    whole.add(0, entries(in.lengthOf(list)), {repeatsOf(in)});
    if (!in.stopsEarly) continue;
    whole->role = Role::Touched;
    footprint.reads(inUb(in.lists[list]), kEntryBytes)
        .add(0, entries(consumedFrom(in, list)), {repeatsOf(in)})
        ->role = Role::Values;
  }
  footprint.writes(inUb(in.dst)).add(0, mergedBytes(in), {repeatsOf(in)});
  for (u32 source = 0; source + 1 < footprint.operands.size(); ++source) requireDisjoint(footprint, source);
}

void trace(const Merge& in, Flow& flow) {
  const auto [repeats, pitch] = repeatsOf(in);
  for (i64 repeat = 0; repeat < repeats; ++repeat) {
    traceIndices(in, repeat * pitch, flow);
    for (u32 list = 0; list < Merge::kLists; ++list) {
      const Address first = inUb(in.lists[list] + repeat * pitch);
      if (!flow.undefined(first, entries(consumedFrom(in, list)))) continue;
      i64 entry = 0;
      while (entry < consumedFrom(in, list) && !flow.undefined(first + entries(entry), bytesOf(in.type)))
        ++entry;
      if (entry == consumedFrom(in, list)) continue;
      flow.mix(inUb(in.dst + repeat * pitch), mergedBytes(in), first + entries(entry), bytesOf(in.type));
    }
  }
}

}  // namespace npusan
