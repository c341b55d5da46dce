// Code that npusan-cc has not seen may pass on what it has waited for through an atomic, which leaves no
// trace. So another thread's call is known not to follow a wait only if it comes before that wait ends. A
// wait may take any time, and is therefore held back until the other threads have gone as far as they can.
#pragma once

#include "runtime/streams/streams.h"

namespace npusan::model {

class LateWaits {
 public:
  // Gives up the process's lock meanwhile.
  void hold(Lock& lock);

  void forgetParent() { *this = {}; }

 private:
  SteadyClock::duration allowance() const;
  void lead(Lock& lock);

  SteadyClock::time_point start_ = SteadyClock::now();
  SteadyClock::duration spent_{};
  // The first thread to wait watches the others, and those that join it go on when it does.
  bool led_ = false;
  u64 rounds_ = 0;
  // Replaced in a forked child, where its waiters do not exist.
  std::condition_variable_any* ended_ = new std::condition_variable_any;
};

}  // namespace npusan::model
