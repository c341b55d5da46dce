#include "emulator/launch/ring_set.h"

#include <cstdio>

#include "emulator/launch/record_stops.h"

namespace npusan::model {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20U;

// The longest run of whole records at the front that fits a chunk.
size_t wholeRecords(std::string_view records) {
  if (records.size() <= kChunkBytes) return records.size();
  size_t size = 0;
  while (size + kMaxRecordBytes <= kChunkBytes)
    size += kRecordPrefixBytes + static_cast<u8>(records[size + 1]);
  return size;
}

}  // namespace

void RingSet::reserve(u64 seats, LaunchNumber launch) {
  launch_ = launch;
  if (seats <= tenants_.size()) return;
  const u64 bytesPerCore = roundUp(sizeof(CoreArea) + ringBytes_, alignof(CoreArea));
  void* memory = std::aligned_alloc(alignof(MemInfo), sizeof(MemInfo) + seats * bytesPerCore);
  if (memory == nullptr) throw std::runtime_error("no memory for the rings; lower --ring-size");
  memInfo_.reset(new (memory) MemInfo{MemInfo::kMagic, seats, bytesPerCore});
  tenants_.assign(seats, std::nullopt);
}

void RingSet::assign(u32 seat, u32 coreIndex, const Core& core) {
  auto* area = new (memInfo_->area(seat)) CoreArea{core.state, core.stack, core.image, core.data};
  area->ring.capacity = ringBytes_;
  area->ring.onFull = onFull_;
  tenants_[seat] = Tenant{coreIndex, RingReader(area->ring)};
  if (RecordStops::active != nullptr) RecordStops::active->withholdRoom({launch_, coreIndex}, area->ring, {});
}

void RingSet::drain(u32 seat, bool returned) {
  std::optional<Tenant>& tenant = tenants_[seat];
  if (!tenant) return;
  // The model absorbs a kernel's stray stores, but not those of a host function that the kernel calls.
  RingHeader& ring = memInfo_->area(seat)->ring;
  if (memInfo_->magic != MemInfo::kMagic || ring.capacity != ringBytes_ ||
      ring.written - ring.read > ringBytes_) {
    tenant.reset();
    std::fputs("npusan: the memory of the record rings was overwritten\n", stderr);
    std::abort();
  }
  setDraining(true);
  if (RecordStops::active != nullptr) RecordStops::active->giveRoomBack({launch_, tenant->core}, ring);
  drained_.clear();
  u64 lost = tenant->reader.drain(drained_);
  std::string_view rest = drained_;
  for (bool more = !rest.empty() || lost > 0 || returned; more; more = !rest.empty()) {
    const std::string_view records = rest.substr(0, wholeRecords(rest));
    rest.remove_prefix(records.size());
    sink_({tenant->core, std::exchange(lost, 0), returned && rest.empty(), records, launch_});
  }
  setDraining(false);
  if (RecordStops::active != nullptr)
    RecordStops::active->withholdRoom({launch_, tenant->core}, ring, drained_);
}

void RingSet::noteUnseenCode(u32 seat) {
  std::optional<Tenant>& tenant = tenants_[seat];
  if (!tenant || std::exchange(tenant->ranUnseenCode, true)) return;
  RecordStops::drainUnasked([&] { drain(seat, false); });
  deliver({.core = tenant->core, .launch = launch_, .unseenCode = true});
}

void RingSet::deliver(const CoreRecords& records) {
  setDraining(true);
  sink_(records);
  setDraining(false);
}

void RingSet::catchUp(u32 seat, const Core& core) {
  if (tenants_[seat] && tenants_[seat]->ranUnseenCode) memInfo_->area(seat)->state = core.state;
}

void RingSet::setDraining(bool draining) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  draining_.store(draining, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

}  // namespace npusan::model
