#include "runtime/streams/sync_log.h"

#include <algorithm>
#include <utility>

namespace npusan::model {
namespace {

// A signal's handler may come back in.
thread_local constinit bool inSyncLog = false;

}  // namespace

// Whether the same thread has just done the same, and has learnt nothing since that a release would pass on.
bool SyncLog::repeats(const Entry& entry) const {
  constexpr size_t kLookBack = 16;
  for (size_t i = size_; i-- > size_ - std::min(size_, kLookBack);) {
    const Entry& earlier = entries_[i];
    if (earlier.thread != entry.thread || earlier.number != entry.number) return false;
    if (earlier.op == entry.op && earlier.object == entry.object) return true;
    if (entry.op == OrderOp::Release && earlier.op != OrderOp::Release) return false;
  }
  return false;
}

void SyncLog::add(const Entry& entry) {
  if (overflowed_) return;
  if (std::exchange(inSyncLog, true)) {
    overflowed_ = true;
    return;
  }
  if (const std::lock_guard lock(mutex_); size_ == kCapacity) {
    overflowed_ = true;
  } else if (!repeats(entry)) {
    entries_[size_++] = entry;
    ++changes_;
  }
  inSyncLog = false;
}

std::optional<std::vector<SyncLog::Entry>> SyncLog::take() {
  std::optional<std::vector<Entry>> taken;
  inSyncLog = true;
  {
    const std::lock_guard lock(mutex_);
    if (!overflowed_.exchange(false)) taken.emplace(entries_.begin(), entries_.begin() + size_);
    size_ = 0;
    ++changes_;
  }
  inSyncLog = false;
  return taken;
}

}  // namespace npusan::model
