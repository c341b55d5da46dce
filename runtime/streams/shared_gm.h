// The GM that this process shares with others. Their devices take turns in it, so that what each records
// can be replayed in the order in which it took effect.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/ipc/shared_file.h"
#include "runtime/recording/recording.h"

namespace npusan::model {

class SharedGm {
 public:
  // How each file starts. The allocation's bytes follow.
  struct alignas(64) Head {
    std::atomic<u64> turns;    // the edges that its holders have recorded
    std::atomic<u64> changes;  // the turns in which they have written GM
  };
  using Files = std::vector<std::shared_ptr<SharedFile>>;

  SharedGm(Recording& recording, Channel& channel, GlobalMemory& gm)
      : recording_(&recording), channel_(&channel), gm_(&gm) {}

  void add(const std::shared_ptr<SharedFile>& file);
  // In the same order in every process.
  Files files();
  bool holds(u64 address);

  // Tells polling loops if another process has written.
  void lookForChanges();

  // While it lives, no other process's device is in any of the shared memory.
  class Turn {
   public:
    Turn(SharedGm& shared, bool recorded);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    void mark() const;

    SharedGm* shared_;
    Files files_;
    bool recorded_;
    u64 version_ = 0;
  };

  void forgetParent() { files_.clear(); }

 private:
  Recording* recording_;
  Channel* channel_;
  GlobalMemory* gm_;
  std::vector<std::weak_ptr<SharedFile>> files_;
  u64 changesSeen_ = 0;
};

}  // namespace npusan::model
