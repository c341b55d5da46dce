#include "runtime/streams/late_waits.h"

#include <sys/single_threaded.h>

#include <thread>

namespace npusan::model {

// A thread that spins never blocks, so all holds together get a second and a tenth of the run.
SteadyClock::duration LateWaits::allowance() const {
  return std::chrono::seconds(1) + (SteadyClock::now() - start_) / 10 - spent_;
}

void LateWaits::hold(Lock& lock) {
  if (__libc_single_threaded != 0) return;
  if (led_) return ended_->wait(lock, [this, round = rounds_] { return rounds_ != round; });
  led_ = true;
  lead(lock);
  led_ = false;
  ++rounds_;
  ended_->notify_all();
}

// It looks twice, as one thread may wake another that it has just passed. Waiting for the lock is not
// counted, because another thread's kernel is running then.
void LateWaits::lead(Lock& lock) {
  const SteadyClock::duration limit = spent_ + allowance() / 2;
  for (u32 quietLooks = 0; quietLooks < 2 && spent_ < limit;) {
    lock.unlock();
    const SteadyClock::time_point since = SteadyClock::now();
    quietLooks = otherThreadsAreBlocked() ? quietLooks + 1 : 0;
    if (quietLooks == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
    const SteadyClock::duration taken = SteadyClock::now() - since;
    lock.lock();
    spent_ += taken;
  }
}

}  // namespace npusan::model
