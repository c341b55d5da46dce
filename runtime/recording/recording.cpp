#include "runtime/recording/recording.h"

#include <algorithm>

#include "runtime/recording/settings.h"

namespace npusan::model {
namespace {

void widen(UnrecordedWrite& write, u64 address, u64 size) {
  const u64 end = std::max(write.address + write.size, address + size);
  write.address = std::min(write.address, address);
  write.size = end - write.address;
}

}  // namespace

Recording::Recording(Channel& channel, GlobalMemory& gm) : channel_(&channel), gm_(&gm) {
  if (setting(environment::kRecordFromStart) == "no") setOpen(false, {});
}

void Recording::setOpen(bool open, const HostStack& stack) {
  if (open == open_) return;
  open_ = open;
  windows_ += open ? 1 : 0;
  cacheOrPost(RecordingWindow{open, stack});
}

void Recording::cacheOrPost(const Change& change) {
  if (!channel_->connected()) return;
  if (open_) return std::visit([this](const auto& payload) { postAlways(payload); }, change);
  changes_.push_back(change);
  if (changes_.size() >= kCachedChanges) replayCache();
}

// What is allocated and freed between two windows leaves no trace.
void Recording::keep(const Free& free) {
  if (free.byReset) return cacheOrPost(free);
  writes_.erase(free.address);
  const auto made = std::ranges::find_if(changes_, [&free](const Change& change) {
    const auto* allocate = std::get_if<Allocate>(&change);
    return allocate != nullptr && allocate->address == free.address;
  });
  if (made == changes_.end()) return cacheOrPost(free);
  const u64 size = std::get<Allocate>(*made).size;
  const auto dividesIt = [&](const Change& change) {
    const auto* pool = std::get_if<PoolChange>(&change);
    return pool != nullptr && pool->address - free.address < size;
  };
  const auto later = changes_.erase(made);
  changes_.erase(std::remove_if(later, changes_.end(), dividesIt), changes_.end());
}

void Recording::keep(const PoolChange& change) {
  const auto last = std::find_if(changes_.rbegin(), changes_.rend(), [&change](const Change& earlier) {
    const auto* pool = std::get_if<PoolChange>(&earlier);
    return pool != nullptr && pool->address == change.address;
  });
  const auto undoes = [&change](PoolOp op) {
    return (op == PoolOp::Malloc && change.op == PoolOp::Free) ||
           (op == PoolOp::AddRegion && change.op == PoolOp::DropRegion);
  };
  if (last != changes_.rend() && undoes(std::get<PoolChange>(*last).op)) {
    changes_.erase(std::prev(last.base()));
  } else {
    cacheOrPost(change);
  }
}

u64 Recording::intern(std::string_view name) {
  u64 id = nameId(name);
  if (name.empty()) return id;
  for (; names_.contains(id); ++id) {
    if (names_[id] == name) return id;
  }
  channel_->post(InternedName{id, names_[id] = name});
  return id;
}

void Recording::noteCurrentTest() {
  if (!wants(Level::api)) return;
  if (const std::optional<CurrentTest> test = tests_.takeChange()) postAlways(*test);
}

Recording::WriteWatch::WriteWatch(Recording& recording, bool recorded) : gm_(recording.gm_) {
  if (recorded || !recording.channel_->connected()) return;
  gm_->writeObserver = [&recording](u64 address, u64 size) { recording.noteUnrecordedWrite(address, size); };
}

void Recording::noteUnrecordedWrite(u64 address, u64 size) {
  const Window allocation = gm_->near(address);
  if (channel_->level() < Level::task || !allocation.holds(address, size) || size == 0) return;
  if (writes_.size() >= kCachedChanges) replayCache();
  std::vector<UnrecordedWrite>& writes = writes_[allocation.begin];
  const auto neighbour = std::find_if(writes.rbegin(), writes.rend(), [&](const UnrecordedWrite& write) {
    return address <= write.address + write.size && write.address <= address + size;
  });
  if (neighbour != writes.rend()) return widen(*neighbour, address, size);
  writes.push_back({address, size});
  if (writes.size() <= kWritesPerAllocation) return;
  for (; writes.size() > 1; writes.pop_back())
    widen(writes.front(), writes.back().address, writes.back().size);
}

void Recording::replayCache() {
  for (const Change& change : changes_)
    std::visit([this](const auto& payload) { channel_->post(payload); }, change);
  for (const auto& [allocation, writes] : writes_) {
    for (const UnrecordedWrite& write : writes) channel_->post(write);
  }
  changes_.clear();
  writes_.clear();
}

void Recording::forgetParent() {
  changes_.clear();
  writes_.clear();
  names_.clear();
  tests_ = {};
  if (!open_) changes_.emplace_back(RecordingWindow{});
}

}  // namespace npusan::model
