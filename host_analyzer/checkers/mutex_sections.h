// The latest stretches of a launch in which the user's own code holds a mutex, for suggesting fixes.
#pragma once

#include <deque>

#include "host_analyzer/findings/diagnostics/races.h"
#include "host_analyzer/order/launch_context.h"

namespace npusan {

class MutexSections {
 public:
  explicit MutexSections(const LaunchContext& context) : context_(&context) {}

  // In each core's program order.
  void note(const Actor& actor, const BufferLock& lock);

  // How a mutex that the first access was made under can order the second, if one can.
  std::optional<fault::MutexCure> shareMutex(const Actor& first, const Actor& second) const;
  // Nothing unless the user locks mutexes, and has one to spare. That is known only when the launch is over.
  std::optional<fault::MutexCure> addMutex() const;

 private:
  struct Section {
    Actor locker;
    BufferLock lock;
    Epoch end;

    bool spans(const Actor& actor) const {
      return locker.core == actor.core && locker.epoch < actor.epoch && actor.epoch < end;
    }
  };

  const LaunchContext* context_;
  std::deque<Section> sections_;
  u32 usedIds_ = 0;  // by the library too
  Dialect api_{};
};

}  // namespace npusan
