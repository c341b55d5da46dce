// Uninitialised data in a kernel. Computing on undefined lanes is normal (padding), so their state is carried
// along until it reaches a scalar load, an address or the host.
#pragma once

#include "host_analyzer/checkers/kernel/undefined_flow.h"

namespace npusan {

class InitChecker {
 public:
  // A queue's buffer that has been allocated again. Instructions issued before that may still be waiting to
  // use it, so its bytes become undefined only when a later one comes to them.
  struct Recycled {
    Buffer* buffer;
    Range bytes;
    Epoch since;
  };
  struct PerCore {
    std::array<Epoch, kEnumSize<Register>> setAt{};  // for the first time, or 0
    std::set<Handle> allocated;                      // the queues' buffers that have been
    bool recycling = false;                          // the next tensor is one of them, again
    std::vector<Recycled> recycled;
    Epoch metUndefinedAt = 0;  // for the last time
  };

  explicit InitChecker(const CheckerInputs& inputs);

  [[gnu::always_inline]] void on(const MemoryEvent& event, PerCore& core) {
    if (!undefined_->trusted()) return;
    if (!core.recycled.empty()) forgetLeftOvers(event, core.recycled);
    if (!event.strays.empty() || samplesUnset(event, core)) [[unlikely]]
      return checkUndefined(event, core);
    for (const Touch& touch : event.touches) {
      if (touch.mode() != Mode::Write && !touch.buffer->values.allDefined(touch.region)) [[unlikely]]
        return checkUndefined(event, core);
    }
    for (const Touch& touch : event.touches) {
      if (!givesValues(touch)) continue;
      touch.buffer->values.define(touch.region);
      if (touch.buffer->shared != nullptr) [[unlikely]]
        spread(touch);
    }
  }
  void on(TurnsProposed& turns, const PerCore& core) const;
  void on(const TurnsSkipped& turns) const;
  static void on(const Issued<SetRegister>& event, PerCore& core);
  static void on(const Issued<QueueEvent>& event, PerCore& core);
  void on(const Issued<TensorOrigin>& event, PerCore& core);
  void on(const Issued<StackVariable>& event);
  void on(const Issued<UnsetValue>& event) const;
  void on(const UnseenWrite& /*event*/) { undefined_->giveUp(); }
  void on(const OutcomeUnknown& event);
  // A later write may still turn out to race with a read, so findings wait for this.
  void on(const LaunchEnded& event);

 private:
  struct Use {
    Actor actor;
    Mode mode;
    MemoryObject object;
    Range span;
    Range undefined;
    bool wholly;
    u64 count;
  };

  static bool isUnset(Register name, const Actor& actor, const PerCore& core) {
    const Epoch setAt = core.setAt[indexOf(name)];
    return name != Register::Inert && (setAt == 0 || setAt > actor.epoch);
  }
  [[gnu::always_inline]] static bool samplesUnset(const MemoryEvent& event, const PerCore& core) {
    const Footprint::Sampled sampled = event.values.sampled();
    return sampled != Footprint::Sampled{} &&
           (isUnset(sampled.scale, event.actor, core) || isUnset(sampled.slope, event.actor, core) ||
            isUnset(sampled.filler, event.actor, core));
  }
  // To the other processes that map the buffer.
  static void spread(const Touch& touch);
  static void forgetLeftOvers(MemoryEvent event, std::vector<Recycled>& recycled);
  void checkUndefined(MemoryEvent event, PerCore& core);
  bool checkSources(const MemoryEvent& event, const PerCore& core);
  static void carry(const MemoryEvent& event, const PerCore& core, UndefinedFlow& flow);
  void noteUse(const Actor& actor, std::span<const Touch> operand, bool wholly);

  const LaunchContext* context_;
  LaunchMemory* memory_;
  UndefinedData* undefined_;
  TaskId task_;
  std::map<std::pair<OriginId, OriginId>, Use> uses_;  // by the read and the origin of its bytes
};

}  // namespace npusan
