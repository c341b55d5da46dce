// The accesses of one core that have started and have not yet taken effect. Each takes effect whole,
// at some time after those that it is known to follow.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "emulator/schedule/schedule.h"
#include "recorder/records/sync.h"

namespace npusan::model {

// A core's accesses are numbered from 1 as they start.
using Ticket = u64;

// Stands for the accesses of each queue up to a ticket, which include all those that they follow.
struct Frontier {
  std::array<Ticket, kQueues> upTo{};

  static Frontier everythingUpTo(Ticket last) {
    Frontier all;
    all.upTo.fill(last);
    return all;
  }
  void join(const Frontier& other) {
    for (u32 queue = 0; queue < kQueues; ++queue) upTo[queue] = std::max(upTo[queue], other.upTo[queue]);
  }
};

class InFlight {
 public:
  struct Access {
    Ticket ticket;
    Frontier after;  // never falls from one access of a queue to the next
    std::function<void()> effect;
  };

  explicit InFlight(Schedule& schedule) : schedule_(&schedule) {}

  // An access that is held stays until something needs it. Any other takes effect as soon as it may.
  void add(u32 queue, Access access, bool held);

  // A scalar store takes effect at once, because the kernel's own loads must see it. It is held by
  // putting the old bytes back for a moment, whenever a later access that need not follow it runs.
  void holdStore(Ticket ticket, std::span<u8> bytes);
  void releaseStores() { stores_.clear(); }

  bool empty() const { return count_ == 0; }
  bool full() const { return count_ >= kCapacity; }
  bool anyWithin(const Frontier& frontier) const;

  void finish(const Frontier& frontier);
  void finishAll() { finish(Frontier::everythingUpTo(~Ticket{0})); }
  void finishOlderHalf();

 private:
  // Far more than the hardware's queues hold.
  static constexpr size_t kCapacity = 1024;
  static constexpr size_t kStores = 256;

  using Lane = std::deque<Access>;

  struct Store {
    Ticket ticket;
    std::span<u8> bytes;
    std::vector<u8> otherBytes;
  };

  bool ready(const Access& access) const { return !anyWithin(access.after); }
  Frontier firstNeeded(const Frontier& frontier) const;
  void releaseOne(const Frontier& frontier);
  void runPrompt();
  void run(const Access& access);

  Schedule* schedule_;
  std::array<Lane, kQueues> held_;
  std::array<Lane, kQueues> prompt_;  // each follows one that is held
  size_t count_ = 0;
  std::deque<Store> stores_;
};

}  // namespace npusan::model
