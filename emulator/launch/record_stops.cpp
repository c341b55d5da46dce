#include "emulator/launch/record_stops.h"

#include "emulator/launch/current_core.h"

namespace npusan::model {
namespace {

// With one byte each for its site and its opcode.
constexpr u64 kLeastRecordBytes = kRecordPrefixBytes + 2;

}  // namespace

void RecordStops::giveRoomBack(Place place, RingHeader& ring) {
  if (const auto core = cores_.find(place); core != cores_.end())
    ring.read += std::exchange(core->second.withheldBytes, 0);
}

void RecordStops::withholdRoom(Place place, RingHeader& ring, std::string_view drained) {
  if (!cores_.contains(place)) return;
  Watched& core = cores_.at(place);
  for (; !drained.empty(); ++core.written)
    drained.remove_prefix(kRecordPrefixBytes + static_cast<u8>(drained[1]));
  core.stops.erase(core.stops.begin(), core.stops.upper_bound(core.written));
  // The next record is then in `staged`.
  const bool writerWaits = current.running != nullptr && !unasked_;
  if (writerWaits && core.stops.contains(core.written + 1)) {
    core.stops.extract(core.written + 1).mapped()();
    giveRoomBack(place, ring);  // the debugger may have drained it
  }
  if (core.stops.empty()) return;
  const u64 mayPass = core.stops.begin()->first - core.written - 1;
  const u64 excess = writerWaits ? kRecordPrefixBytes + ring.staged[1] - kLeastRecordBytes : 0;
  core.withheldBytes = ring.capacity - std::min(ring.capacity, mayPass * kLeastRecordBytes + excess);
  ring.read -= core.withheldBytes;
  ring.limit = 0;
}

void RecordStops::drainUnasked(const std::function<void()>& drain) {
  if (active != nullptr) active->unasked_ = true;
  drain();
  if (active != nullptr) active->unasked_ = false;
}

}  // namespace npusan::model
