// The devices of a process. They share one GM address space and one lock, so one task runs at a time.
#pragma once

#include <mutex>
#include <set>

#include "acl/acl.h"
#include "emulator/launch/launch.h"
#include "plugin/abi/abi.h"
#include "runtime/process/pinned_memory.h"
#include "runtime/recording/settings.h"
#include "runtime/streams/host_threads.h"

namespace npusan::model {

// The calls that led the current thread into the runtime.
HostStack hostStack();

class Device {
 public:
  // Holds the device for as long as it lives, which is normally one full expression.
  class Locked {
   public:
    explicit Locked(Device& device) : device_(&device), lock_(device.mutex_) {}
    Device* operator->() const { return device_; }
    Lock& lock() { return lock_; }

   private:
    Device* device_;
    Lock lock_;
  };
  static Locked lock() { return Locked(instance()); }

  Machine& machine() { return machine_; }
  Channel& channel() { return channel_; }
  Recording& recording() { return recording_; }
  StreamSet& streams() { return streams_; }
  HostThreads& threads() { return threads_; }
  PinnedMemory& pinned() { return pinned_; }
  const Soc& soc() const { return soc_; }

  // A core's view of GM, through which an overrun by a copy is absorbed like a kernel's.
  Core port() { return {soc_.chip, CoreKind::Vector, machine_.gm}; }

  bool wantsChecksums() const {
    return recording_.wants(Level::op) && !setting(environment::kChecksums).empty();
  }

  void launch(const Kernel& kernel, const void* arguments, u32 blocks, const Origin& origin);

  // Reports something that the model cannot do.
  void fail(const std::string& cause);

  // Reports a wait that is given up.
  void reportStuck(const Origin& origin, Stuck stuck);

  // How the last task that went wrong on a device ended; cleared by reading it.
  void setError(u32 device, aclError error) { errors_[device] = error; }
  aclError takeError(u32 device) { return std::exchange(errors_[device], ACL_SUCCESS); }

  static void exit();

 private:
  Device();
  static Device& instance();

  PointerRange announceImage(const Kernel& kernel);
  void rescueRecords();
  void forgetParent();

  std::recursive_mutex mutex_;
  Machine machine_;
  Channel channel_;
  Recording recording_{channel_, machine_.gm};
  StreamSet streams_{mutex_, recording_, channel_, machine_.schedule};
  HostThreads threads_{recording_};
  PinnedMemory pinned_{recording_};
  RingSet rings_;
  std::optional<Soc> chosenSoc_;
  Soc soc_;
  std::set<u64> announcedImages_;
  std::map<u32, aclError> errors_;
};

}  // namespace npusan::model
