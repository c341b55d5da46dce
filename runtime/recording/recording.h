// Decides what goes to the checker: the level, and whether a window is open. While none is, what a
// later one needs to know is kept in a bounded cache, and is sent once.
#pragma once

#include <map>
#include <variant>

#include "emulator/memory/global_memory.h"
#include "runtime/recording/channel.h"
#include "runtime/recording/test_watch.h"

namespace npusan::model {

class Recording {
 public:
  Recording(Channel& channel, GlobalMemory& gm);

  bool wants(Level level) const { return open_ && level <= channel_->level() && channel_->connected(); }

  // Tells one window from another; 0 while none is open.
  u64 window() const { return open_ ? windows_ : 0; }
  void setOpen(bool open, const HostStack& stack);

  template <class Payload>
  void post(Level level, const Payload& payload) {
    if (wants(level)) postAlways(payload);
  }

  // For the rare chunk that matters to every window.
  template <class Payload>
  void postAlways(const Payload& payload) {
    replayCache();
    channel_->post(payload);
  }

  // Changes to the allocations, which are cached while no window is open.
  void keep(const Allocate& allocate) { cacheOrPost(allocate); }
  void keep(const Free& free);
  void keep(const PoolChange& change);

  u64 intern(std::string_view name);

  // As a host call begins.
  void noteCurrentTest();

  // While it lives, writes to GM are cached unless the task that makes them is recorded.
  class WriteWatch {
   public:
    WriteWatch(Recording& recording, bool recorded);
    WriteWatch(const WriteWatch&) = delete;
    WriteWatch& operator=(const WriteWatch&) = delete;
    ~WriteWatch() { gm_->writeObserver = nullptr; }

   private:
    GlobalMemory* gm_;
  };
  void noteUnrecordedWrite(u64 address, u64 size);

  void replayCache();
  void forgetParent();

 private:
  using Change = std::variant<RecordingWindow, Allocate, Free, PoolChange>;

  // A full cache is sent at once, so nothing is lost.
  static constexpr size_t kCachedChanges = 4096;
  // Beyond these, an allocation counts as written from its first write to its last.
  static constexpr size_t kWritesPerAllocation = 64;

  void cacheOrPost(const Change& change);

  Channel* channel_;
  GlobalMemory* gm_;
  bool open_ = true;
  u64 windows_ = 1;
  std::vector<Change> changes_;
  std::map<u64, std::vector<UnrecordedWrite>> writes_;  // by allocation
  std::map<u64, std::string> names_;
  TestWatch tests_;
};

}  // namespace npusan::model
