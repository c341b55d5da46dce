// The life of one core's queues and their buffers: AllocTensor, EnQue, DeQue, FreeTensor.
#pragma once

#include "host_analyzer/findings/diagnostics/tensors.h"
#include "host_analyzer/order/launch_context.h"

namespace npusan {

using fault::Phase;

struct QueueBuffer {
  Phase phase = Phase::Held;
  bool fromVector = false;
  Handle queue = 0;
  StackId since = kNoStack;  // the call that began this phase
  StackId allocatedAt = kNoStack;
};

class Queues {
 public:
  void apply(const LaunchContext& context, const Actor& actor, const QueueEvent& event);

  // A buffer that nothing is known about counts as held.
  QueueBuffer stateOf(Handle buffer) const {
    const auto known = buffers_.find(buffer);
    return known != buffers_.end() ? known->second : QueueBuffer{};
  }
  // Whether the core has stopped in an AllocTensor.
  bool starved() const { return starved_; }

 private:
  void move(const LaunchContext& context, const Actor& actor, const QueueEvent& event);
  void count(const LaunchContext& context, const Actor& actor, const QueueEvent& event);
  void reportStarved(const LaunchContext& context, const Actor& actor, Handle queue) const;

  std::map<Handle, QueueBuffer> buffers_;
  std::map<Handle, u32> lengths_;  // of the queues whose every call has been seen
  bool starved_ = false;
};

}  // namespace npusan
