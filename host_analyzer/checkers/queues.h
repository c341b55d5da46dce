// The life of a queue's buffers: AllocTensor, EnQue, DeQue, FreeTensor. One checker for each core.
#pragma once

#include <map>

#include "host_analyzer/checkers/scene.h"
#include "recorder/records/tensors.h"

namespace npusan {

enum class Phase : u8 { Held, Queued, Free };

struct QueueBuffer {
  Phase phase = Phase::Held;
  bool fromVector = false;
  Handle queue = 0;
  StackId since = kNoStack;  // the call that began this phase
  StackId allocatedAt = kNoStack;
};

class QueueChecker {
 public:
  explicit QueueChecker(const Scene& scene) : scene_(&scene) {}

  void apply(const Actor& actor, const QueueEvent& event);

  // A buffer that nothing is known about counts as held.
  QueueBuffer stateOf(Handle buffer) const {
    const auto known = buffers_.find(buffer);
    return known != buffers_.end() ? known->second : QueueBuffer{};
  }

  // Whether the core has stopped in an AllocTensor.
  bool starved() const { return starved_; }

 private:
  void move(const Actor& actor, const QueueEvent& event);
  void count(const Actor& actor, const QueueEvent& event);
  void reportStarved(const Actor& actor, Handle queue) const;
  void report(Kind kind, const Actor& actor, std::string_view call, std::string_view problem,
              const QueueBuffer* buffer, std::string_view fix) const;

  const Scene* scene_;
  std::map<Handle, QueueBuffer> buffers_;
  std::map<Handle, u32> lengths_;  // of the queues whose every call has been seen
  bool starved_ = false;
};

// The call that put a buffer into its phase.
FindingSite siteOfPhase(const Scene& scene, u32 core, const QueueBuffer& buffer);

// "tensor x" if the source line that made it shows its name, or else "tensor".
std::string nameOfTensor(const Stacks& stacks, StackId allocatedAt);

}  // namespace npusan
