#include "emulator/core/signals.h"

#include "recorder/records/cross_core.h"

namespace npusan::model {

bool CoreSignals::tryRun(const HardwareFlag& hardware) {
  if (hardware.isVirtual) return true;
  if (hardware.wait) return take(flag(hardware.from, hardware.to, hardware.id));
  armed_.push_back(hardware);
  return true;
}

void CoreSignals::noteTouch(Pipe pipe, Space space, const std::function<void(const SetFlag&)>& fire) {
  std::erase_if(armed_, [&](const HardwareFlag& set) {
    const bool fires = set.from == pipe && set.buffer == space;
    if (fires) fire({set.from, set.to, set.id});
    return fires;
  });
}

bool CoreSignals::tryRun(const BufferLock& lock, u32 place) {
  if (lock.release) mutexes_[lock.id].unlock(lock, place, {});
  return !mutexes_[lock.id].mustWait(lock, place);
}

bool CrossCoreSignals::tryRun(u32 core, const CrossCoreSignal& signal) {
  const CrossCoreRoute route = routeOf(shape_, core, signal);
  betweenBlocks_ |= signal.mode == CrossCoreMode::AllOfKind;
  std::map<u32, u32>& ahead = ahead_[route.key];
  ++ahead[core];
  if (ahead.size() < route.senders.size()) return true;
  for (auto& [sender, signals] : ahead) --signals;
  std::erase_if(ahead, [](const auto& sender) { return sender.second == 0; });
  for (u32 i = 0; i < route.receivers.size(); ++i) ++counters_[{route.receivers[i], route.counter}];
  return true;
}

bool CrossCoreSignals::tryRun(u32 core, const CrossCoreWait& wait) {
  u32& counter = counters_[{core, counterOf(shape_, core, wait)}];
  if (counter == 0) return false;
  --counter;
  return true;
}

}  // namespace npusan::model
