// What a lock of one of the 950's mutexes waits for.
#pragma once

#include <array>
#include <map>

#include "recorder/records/sync.h"

namespace npusan {

// Unlocks take effect in program order, though their pipes may reach them in another. `Done` says what work
// is complete, and has a join().
template <class Done>
class MutexOrder {
 public:
  // In program order. Gives the number of unlocks before this instruction, which the others take as `place`.
  u32 noteIssued(const BufferLock& lock) { return lock.release ? issued_++ : issued_; }

  bool mustWait(const BufferLock& lock, u32 place) const {
    return !lock.release && !lock.nonBlocking && effective_ < place;
  }

  // An unlock has reached the head of its queue, which has received the work in `done`.
  void unlock(const BufferLock& lock, u32 place, Done done) {
    if (place != effective_) {
      early_.try_emplace(place, lock, std::move(done));
      return;
    }
    takeEffect(lock, std::move(done));
    while (auto next = early_.extract(effective_))
      takeEffect(next.mapped().first, std::move(next.mapped().second));
  }

  // Adds what a blocking lock on this pipe follows. Two pairs on one pipe do not order that pipe.
  void passTo(Pipe pipe, Done& known) const {
    for (u32 queue = 0; queue < kQueues; ++queue) {
      if (queue != queueOf(pipe)) known.join(unlocked_[queue]);
    }
  }

 private:
  // An unlock that does not block waits for the earlier ones in place of its lock.
  void takeEffect(const BufferLock& lock, Done done) {
    if (lock.nonBlocking) {
      for (const Done& earlier : unlocked_) done.join(earlier);
    }
    unlocked_[queueOf(lock.pipe)].join(done);
    ++effective_;
  }

  u32 issued_ = 0;
  u32 effective_ = 0;
  std::map<u32, std::pair<BufferLock, Done>> early_;  // by place
  std::array<Done, kQueues> unlocked_{};
};

}  // namespace npusan
