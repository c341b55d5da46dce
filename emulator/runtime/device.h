// The one device of a process. Each task runs to its end when the host submits it.
#pragma once

#include <mutex>
#include <set>

#include "emulator/launch.h"
#include "emulator/runtime/abi.h"
#include "emulator/runtime/channel.h"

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

   private:
    Device* device_;
    std::unique_lock<std::recursive_mutex> lock_;
  };
  static Locked lock() { return Locked(instance()); }

  static u32 streamId(void* stream) { return std::bit_cast<u64>(stream); }

  Machine& machine() { return machine_; }
  Channel& channel() { return channel_; }
  const Soc& soc() const { return soc_; }

  void launch(const Kernel& kernel, const void* arguments, u32 blocks, u32 stream);

  // Reports something that the model cannot do.
  void fail(const std::string& cause);

  // How the last launch that went wrong ended; cleared by reading it.
  Outcome takeOutcome() { return std::exchange(outcome_, Outcome::Finished); }

  void exit();

 private:
  Device();
  static Device& instance();

  PointerRange announceImage(const Kernel& kernel);
  void rescueRecords();

  std::recursive_mutex mutex_;
  Machine machine_;
  Channel channel_;
  RingSet rings_;
  std::optional<Soc> chosenSoc_;
  Soc soc_;
  std::set<u64> announcedImages_;
  Outcome outcome_ = Outcome::Finished;
};

}  // namespace npusan::model
