// What host threads have locked and unlocked since the runtime was last entered. They cannot take the
// process's lock for that, as a kernel may hold it for long.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "recorder/dump/task_messages.h"

namespace npusan::model {

class SyncLog {
 public:
  struct Entry {
    OrderOp op;
    u64 object;
    pthread_t thread;
    u32 number;  // of the thread, or 0 if it has not entered the runtime yet
  };

  void add(const Entry& entry);
  // Nothing if more has happened than it holds.
  std::optional<std::vector<Entry>> take();

  // Changes with each entry that is kept, and when they are taken. It is never 0.
  u64 stamp() const { return changes_.load(std::memory_order_relaxed) + 1; }

  void forgetParent() {
    new (&mutex_) std::mutex;
    size_ = 0;
    overflowed_ = false;
    ++changes_;
  }

 private:
  static constexpr size_t kCapacity = 65536;

  bool repeats(const Entry& entry) const;

  std::mutex mutex_;
  std::array<Entry, kCapacity> entries_{};
  size_t size_ = 0;
  std::atomic<bool> overflowed_ = false;
  std::atomic<u64> changes_ = 0;
};

}  // namespace npusan::model
