// Vector clocks. A clock says, for each queue of each core, up to which epoch that queue's work
// is known to be complete. It knows nothing of memory or reports.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "host_analyzer/base/actor.h"

namespace npusan {

// After the queues, one more slot tells how far a core's issue has come.
constexpr u32 kIssueSlot = kQueues;
using CoreEpochs = std::array<Epoch, kQueues + 1>;

// One vector instruction.
[[gnu::always_inline]] inline void raise(CoreEpochs& epochs, const CoreEpochs& other) {
  using Lanes __attribute__((ext_vector_type(kQueues + 1))) = Epoch;
  epochs = __builtin_bit_cast(CoreEpochs, __builtin_elementwise_max(__builtin_bit_cast(Lanes, epochs),
                                                                    __builtin_bit_cast(Lanes, other)));
}

class TaskClock;

// Epochs of several cores of a launch, and what their polls have learnt about other tasks. Immutable and
// shared, because it changes only when cores synchronise.
class SharedEpochs {
 public:
  class Builder;

  const CoreEpochs& of(u32 core) const;
  SharedEpochs with(u32 core, const CoreEpochs& epochs) const;
  bool sharesRowsWith(const SharedEpochs& other) const { return known_ == other.known_; }
  bool includes(const SharedEpochs& other) const;
  void join(const SharedEpochs& other) {
    if (other.known_ && other.known_ != known_) merge(other);
  }

  // Null if nothing has been learnt.
  const TaskClock* tasks() const { return known_ ? known_->tasks.get() : nullptr; }
  static SharedEpochs ofTasks(TaskClock tasks);
  SharedEpochs withoutTasks() const {
    return tasks() != nullptr ? SharedEpochs(known_->rows, nullptr) : *this;
  }

  SharedEpochs() = default;

 private:
  using Rows = std::vector<std::pair<u32, CoreEpochs>>;  // by core
  struct Knowledge {
    Rows rows;
    std::shared_ptr<const TaskClock> tasks;
  };

  SharedEpochs(Rows rows, std::shared_ptr<const TaskClock> tasks)
      : known_(std::make_shared<const Knowledge>(std::move(rows), std::move(tasks))) {}
  void merge(const SharedEpochs& other);

  std::shared_ptr<const Knowledge> known_;
};

// A clock that belongs to one core, whose own epochs it keeps at hand.
struct Clock {
  u32 core = 0;
  CoreEpochs own{};
  SharedEpochs others;

  const CoreEpochs& of(u32 anyCore) const { return anyCore == core ? own : others.of(anyCore); }
  bool knows(const Moment& moment) const { return of(moment.core)[moment.queue] >= moment.epoch; }

  // With a clock of the same core.
  void join(const Clock& other) {
    raise(own, other.own);
    others.join(other.others);
  }

  // To and from other cores.
  SharedEpochs publish() const { return others.with(core, own); }
  void learn(const SharedEpochs& published) {
    raise(own, published.of(core));
    others.join(published);
  }
};

// Joins the clocks of many cores, taken in rising order, in time linear in their number.
class SharedEpochs::Builder {
 public:
  void add(const Clock& clock) {
    inherited_.join(clock.others);
    own_.emplace_back(clock.core, clock.own);
  }
  SharedEpochs build() {
    SharedEpochs result(std::move(own_), nullptr);
    result.join(inherited_);
    return result;
  }

 private:
  SharedEpochs inherited_;
  Rows own_;
};

// The clocks of one core, and the rules that move knowledge between them.
class CoreClocks {
 public:
  explicit CoreClocks(u32 core) {
    for (Clock& clock : known_) clock.core = core;
  }

  // Issue and scalar accesses share a clock.
  const Clock& issue() const { return known_[kScalar]; }

  // What is complete before anything further starts on this queue.
  Clock& known(u32 queue) { return known_[queue]; }

  // Whatever issue had waited for precedes what it issued.
  [[gnu::always_inline]] void start(const Actor& actor, const Clock& whenIssued) {
    const u32 queue = actor.queue();
    if (queue == kScalar) {
      known_[kScalar].own[kIssueSlot] = actor.epoch;
    } else {
      known_[queue].join(whenIssued);
    }
    // The threads of a vector function are recorded after what was issued behind it.
    received_[queue] = std::max(received_[queue], actor.epoch);
  }

  // What is complete once the queue has finished all that it has received.
  Clock done(u32 queue) const {
    Clock clock;
    copyDone(queue, clock);
    return clock;
  }
  [[gnu::always_inline]] void copyDone(u32 queue, Clock& clock) const {
    clock = known_[queue];
    clock.own[queue] = received_[queue];
  }

  // The effect of a flag pair, or with one queue that of its barrier.
  void order(u32 from, u32 to) {
    known_[to].join(known_[from]);
    known_[to].own[from] = std::max(known_[to].own[from], received_[from]);
  }

  // PIPE_ALL.
  void drain() {
    for (u32 queue = 0; queue < kQueues; ++queue) order(queue, kScalar);
  }

 private:
  static constexpr u32 kScalar = queueOf(Pipe::S);

  std::array<Clock, kQueues> known_;
  std::array<Epoch, kQueues> received_{};
};

}  // namespace npusan
