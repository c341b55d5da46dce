#include "host_analyzer/checkers/registers/function_order.h"

#include <bit>

#include "recorder/chip/registers.h"

namespace npusan {
namespace {

constexpr bool isStoreStream(AccessStream stream) {
  return stream == AccessStream::VectorStore || stream == AccessStream::ScalarStore;
}
constexpr bool isVectorStream(AccessStream stream) { return stream <= AccessStream::VectorStore; }

template <class Complete>
void raiseEach(Complete& counts, const Complete& others) {
  for (size_t i = 0; i < counts.size(); ++i) counts[i] = std::max(counts[i], others[i]);
}

}  // namespace

void FunctionOrder::restart() {
  for (const u32 block : touchedBlocks_) latestOfBlock_[block] = kNone;
  touchedBlocks_.clear();
  accesses_.clear();
  values_.clear();
  edges_.clear();
  entries_.clear();
  before_ = {};
}

// Replay has checked that values are numbered without gaps.
FunctionOrder::Value* FunctionOrder::make(ValueId id) {
  if (id >= values_.size()) values_.resize(id + size_t{1});
  return find(id);
}

void FunctionOrder::add(const RegisterFlow& flow) {
  Value* value = make(flow.to);
  const Value* source = flow.from < flow.to ? find(flow.from) : nullptr;
  if (value == nullptr || source == nullptr) return;
  edges_.push_back({flow.from, std::exchange(value->sources, edges_.size())});
  raiseEach(value->complete, source->complete);
}

void FunctionOrder::add(const MemoryBarrier& barrier) {
  Complete complete{};
  for (u32 stream = 0; stream < complete.size(); ++stream) {
    if (!bit(barrier.earlier, stream)) continue;
    raiseEach(complete, before_[stream]);
    complete[stream] = accesses_.size();
  }
  for (u32 stream = 0; stream < complete.size(); ++stream) {
    if (bit(barrier.later, stream)) raiseEach(before_[stream], complete);
  }
}

template <class Visitor>
void FunctionOrder::walkSources(ValueId start, Visitor visit) {
  for (pending_ = {start}; !pending_.empty();) {
    const ValueId id = pending_.back();
    pending_.pop_back();
    Value* value = find(id);
    if (value == nullptr || !visit(id, *value)) continue;
    for (u32 edge = value->sources; edge != kNone; edge = edges_[edge].next)
      pending_.push_back(edges_[edge].source);
  }
}

void FunctionOrder::begin(const Access& access) {
  const auto number = static_cast<u32>(accesses_.size());
  accesses_.push_back({access});
  if (access.stream == AccessStream::VectorStore) {
    walkSources(access.value, [&](ValueId /*id*/, Value& value) {
      if (std::exchange(value.stored, true)) return false;
      if (value.load != kNone) accesses_[value.load].firstStore = number;
      return true;
    });
  } else if (Value* value = make(access.value)) {
    value->load = number;
    raiseEach(value->complete, before_[indexOf(AccessStream::VectorLoad)]);
  }
}

bool FunctionOrder::precedesCurrent(u32 earlier) {
  const Numbered& then = accesses_[earlier];
  const Numbered& now = accesses_.back();
  const u32 stream = indexOf(then.stream);
  if (earlier + 1 == accesses_.size() || earlier < before_[indexOf(now.stream)][stream]) return true;
  // Scalars are not followed, so whatever comes later may depend on a scalar load.
  if (!isVectorStream(then.stream))
    return then.stream == AccessStream::ScalarLoad || !isVectorStream(now.stream);
  if (isVectorStream(now.stream) && then.variable == now.variable) return true;
  if (then.firstStore != kNone && precedesCurrent(then.firstStore)) return true;
  const Value* stored = now.stream == AccessStream::VectorStore ? find(now.value) : nullptr;
  if (stored == nullptr) return false;
  if (earlier < stored->complete[stream]) return true;
  if (then.stream != AccessStream::VectorLoad) return false;
  bool found = false;
  walkSources(now.value, [&, search = searches_++](ValueId id, Value& value) {
    found |= id == then.value;
    return !found && id > then.value && std::exchange(value.visitedBy, search) != search;
  });
  return found;
}

const std::vector<FunctionOrder::Conflict>& FunctionOrder::touch(const Region& region) {
  conflicts_.clear();
  const auto blocks = static_cast<size_t>(ceilDiv(region.span().end, kBlockBytes));
  if (blocks > latestOfBlock_.size()) latestOfBlock_.resize(blocks, kNone);
  region.forEachRun([this](Range run) {
    for (i64 start = run.begin - run.begin % kBlockBytes; start < run.end; start += kBlockBytes) {
      const Range part = run & Range{start, start + kBlockBytes};
      touchBlock(start / kBlockBytes, ((u64{1} << part.size()) - 1) << (part.begin - start));
    }
  });
  return conflicts_;
}

// A store stands in for all that it covers, and a load for the earlier ones of its instruction.
void FunctionOrder::touchBlock(u32 block, u32 bytes) {
  const Numbered& now = accesses_.back();
  const bool stores = isStoreStream(now.stream);
  u32& latest = latestOfBlock_[block];
  if (latest == kNone) touchedBlocks_.push_back(block);
  // A store before one of these loads has been held against that load.
  u32 loaded = 0;
  u32 spare = kNone;
  for (u32* link = &latest; *link != kNone;) {
    Entry& entry = entries_[*link];
    const Numbered& then = accesses_[entry.access];
    const bool wasStore = isStoreStream(then.stream);
    const u32 shared = entry.bytes & bytes & ~(wasStore ? loaded : 0);
    if (shared != 0 && (stores || wasStore) && !precedesCurrent(entry.access)) {
      const i64 first = i64{block} * kBlockBytes + std::countr_zero(shared);
      const Range run{first, first + std::countr_one(shared >> std::countr_zero(shared))};
      Conflict* last = conflicts_.empty() ? nullptr : &conflicts_.back();
      if (last == nullptr || last->earlier.actor.epoch != then.actor.epoch) {
        conflicts_.push_back({then, run});
      } else if (last->bytes.end == run.begin) {
        last->bytes.end = run.end;
      }
    }
    if (stores && !wasStore) loaded |= shared;
    if (stores || (!wasStore && then.actor.stack == now.actor.stack)) entry.bytes &= ~bytes;
    if (entry.bytes != 0) {
      link = &entry.next;
    } else {
      spare = std::exchange(*link, entry.next);
    }
  }
  if (spare == kNone) {
    spare = entries_.size();
    entries_.emplace_back();
  }
  entries_[spare] = {static_cast<u32>(accesses_.size() - 1), bytes, latest};
  latest = spare;
}

}  // namespace npusan
