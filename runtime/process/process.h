// All that the runtime keeps for a process. Its devices share one GM address space and one lock, so their
// tasks take turns.
#pragma once

#include <map>
#include <mutex>

#include "emulator/launch/launch.h"
#include "plugin/abi/abi.h"
#include "runtime/process/device.h"
#include "runtime/process/libraries.h"
#include "runtime/process/pinned_memory.h"
#include "runtime/recording/settings.h"
#include "runtime/recording/unwinder.h"
#include "runtime/streams/host_threads.h"
#include "runtime/streams/late_waits.h"

namespace npusan::model {

// The calls that led the current thread into the runtime.
HostStack hostStack();
// In a signal's handler: those that led to the access that faulted.
HostStack hostStackAtFault();

class Process {
 public:
  // Holds the process's lock for as long as it lives, which is normally one full expression.
  class Locked {
   public:
    explicit Locked(Process& process) : process_(&process), lock_(process.mutex_) { ++depth_; }
    Locked(const Locked&) = delete;
    Locked& operator=(const Locked&) = delete;
    ~Locked() { --depth_; }

    Process* operator->() const { return process_; }
    Lock& lock() { return lock_; }
    // Whether this thread was in the runtime already.
    static bool nested() { return depth_ > 1; }

   private:
    [[gnu::tls_model("initial-exec")]] static inline thread_local constinit u32 depth_ = 0;
    Process* process_;
    Lock lock_;
  };
  static Locked lock() { return insistOnTurn(), Locked(instance()); }

  Machine& machine() { return machine_; }
  Channel& channel() { return channel_; }
  Recording& recording() { return recording_; }
  StreamSet& streams() { return streams_; }
  HostThreads& threads() { return threads_; }
  LateWaits& lateWaits() { return lateWaits_; }
  PinnedMemory& pinned() { return pinned_; }
  SharedGm& sharedGm() { return sharedGm_; }
  Libraries& libraries() { return libraries_; }
  Unwinder& unwinder() { return unwinder_; }

  static u32 deviceCount();
  static bool hasDevice(i64 number) { return number >= 0 && number < deviceCount(); }
  Device& device(u32 number);

  // What --soc has chosen, or else the first product with this chip.
  const Soc& socFor(Chip chip);
  // Until it runs a kernel, a device has the chip of the first device code that was loaded.
  void noteChip(Chip chip);

  // A core's view of GM, through which an overrun by a copy is absorbed like a kernel's.
  Core port() { return {device(0).soc->chip, CoreKind::Vector, machine_.gm}; }

  bool wantsChecksums() const {
    return recording_.wants(Level::op) && !setting(environment::kChecksums).empty();
  }

  LaunchNumber newLaunchNumber() { return ++launches_; }
  // Rings are used again, as new ones are costly.
  std::unique_ptr<RingSet> borrowRings();
  void returnRings(std::unique_ptr<RingSet> rings) { spareRings_.push_back(std::move(rings)); }

  // From the first launch on, it tells a library's unloading from the program's exit.
  void watchForExit();
  // Lets the library's kernels finish, and forgets it.
  static void unload(const void* addressInLibrary);

  // Reports something that the model cannot do.
  void fail(const std::string& cause, bool writesKnown = false);

  // Reports a wait that is given up.
  void reportStuck(const Origin& origin, Stuck stuck);

  static void exit();

  u32 configuredStackBytes = 0;  // by aclInit
  u32 threadStackBytes = kDefaultThreadStackBytes;
  bool deterministic = false;  // the mode of operators

 private:
  Process();
  static Process& instance();

  void forgetParent();

  std::recursive_mutex mutex_;
  Machine machine_;
  Channel channel_;
  Recording recording_{channel_, machine_.gm};
  StreamSet streams_{mutex_, recording_, channel_, machine_.schedule};
  SharedGm sharedGm_{recording_, channel_, machine_.gm};
  HostThreads threads_{recording_, sharedGm_};
  LateWaits lateWaits_;
  PinnedMemory pinned_{recording_};
  Libraries libraries_{recording_};
  Unwinder unwinder_{channel_};
  std::optional<Chip> firstChip_;
  std::optional<Soc> chosenSoc_;
  std::map<Chip, Soc> defaultSocs_;
  std::map<u32, Device> devices_;
  std::vector<std::unique_ptr<RingSet>> spareRings_;
  LaunchNumber launches_ = 0;
  bool watchesForExit_ = false;
  bool exitBegun_ = false;
};

}  // namespace npusan::model
