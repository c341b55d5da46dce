// How a core notices that it waits for GM to change. The compiler marks the loops that it recognises,
// and the others show by their reads. Only a loop whose exit may depend on what it reads ever dozes.
#include <algorithm>

#include "emulator/core/running_core.h"

namespace npusan::model {
namespace {

// A polling loop may read one turn ahead of its test, so a single idle turn proves nothing.
constexpr u32 kIdleTurnsOfEndlessLoop = 16;
// Any other loop that rereads the same few addresses yields now and then, and is taken to be
// waiting once it has done so this often with no core writing GM.
constexpr u32 kRereadsPerYield = 64;
// A yield makes held accesses take effect, so under other schedules it comes later.
constexpr u32 kRereadsPerDeferredYield = 1024;
constexpr u32 kRereadsOfWaitingLoop = 1U << 18U;
constexpr u32 kFlushesOfWaitingLoop = 1U << 21U;
// A loop that also writes GM is never taken to be waiting for good, but in the end it lets the host go on.
constexpr u32 kRereadsOfWritingLoop = 1U << 16U;

}  // namespace

bool RunningCore::Rereads::note(u64 address) {
  if (std::ranges::find(addresses, address) != addresses.end()) return true;
  std::shift_right(addresses.begin(), addresses.end(), 1);
  addresses.front() = address;
  count = 0;
  tested = false;
  return false;
}

RunningCore::Idling& RunningCore::idling() {
  if (idling_.gmVersion != core.gmVersion()) idling_ = {.gmVersion = core.gmVersion()};
  return idling_;
}

void RunningCore::poll(bool endless) {
  Idling& since = idling();
  since.reads.count = since.flushes.count = uncached_.count = 0;
  if (!endless) return endWatchedTurn(std::exchange(since.polled, true));
  if (++since.endlessPolls >= kIdleTurnsOfEndlessLoop - 1) watch_.endTurn();
  since.endlessPolls >= kIdleTurnsOfEndlessLoop ? waitForGmChange() : idle();
}

void RunningCore::noteGmRead(Address address, Read read) {
  if ((address.space != Space::GM && address.space != Space::SSBUF) || !idling().reads.note(address.offset))
    return;
  if (read == Read::Message || core.comparesWrites) return poll(true);
  if (++idling_.reads.count == kRereadsOfWaitingLoop) return waitForGmChange();
  if (!yieldsAfter(idling_.reads.count)) return;
  if (!std::exchange(idling_.reads.tested, false) || address.space == Space::SSBUF) return idle();
  // A loop that polls with a copy looks at what it has brought.
  read == Read::Scalar || accessesThisTurn_ >= kRereadsPerYield ? endWatchedTurn(true) : idle();
}

// The model does not follow plain loads, but a loop that polls with them has to invalidate their line.
void RunningCore::noteFlush(Address address) {
  if (core.comparesWrites) return;
  noteUncachedRead(address);
  if (!idling().flushes.note(address.offset) || !yieldsAfter(++idling_.flushes.count)) return;
  if (!std::exchange(idling_.flushes.tested, false)) return;
  if (idling_.flushes.count >= kFlushesOfWaitingLoop && watch_.repeats()) return waitForGmChange();
  endWatchedTurn(true);
}

void RunningCore::noteUncachedRead(Address address) {
  if (address.space != Space::GM || !uncached_.note(address.offset)) return;
  if (++uncached_.count >= kRereadsOfWritingLoop && uncached_.count % kRereadsPerYield == 0 &&
      std::exchange(uncached_.tested, false))
    endWatchedTurn(true);
}

bool RunningCore::yieldsAfter(u32 rereads) const {
  return rereads % (deferral_ ? kRereadsPerDeferredYield : kRereadsPerYield) == 0;
}

void RunningCore::endLongTurn() {
  if (!std::exchange(testedInLongTurn_, false)) return idle();
  const bool quiet = !watch_.anyChange();
  watch_.endTurn();
  dozes_ = quiet && watch_.readFewPlaces();
  idle();
}

void RunningCore::endWatchedTurn(bool dozes) {
  watch_.endTurn();
  dozes_ = dozes;
  idle();
}

void RunningCore::waitForGmChange() {
  awaitsGm_ = true;
  waitUntil([this, version = core.gmVersion()] { return core.gmVersion() != version; });
  awaitsGm_ = false;
}

void RunningCore::idle() {
  pause_ = Pause::Idle;
  yield();
  pause_ = Pause::None;
  dozes_ = false;
}

}  // namespace npusan::model
