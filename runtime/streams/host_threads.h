// The order among the host's threads and processes. Instrumented host code says where a thread starts or
// joins another, which mutexes it locks and unlocks, and where it may do either to anything: at an atomic or
// volatile access, or in a call to code that was not seen. A call that comes straight from unseen code
// follows all that the other threads have done.
#pragma once

#include <pthread.h>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "runtime/streams/shared_gm.h"
#include "runtime/streams/sync_log.h"

namespace npusan::model {

struct HostThread {
  u32 number = 0;  // 0 until it enters the runtime
  bool inUnseenCode = true;
  bool hasRunSeenCode = false;
  bool hasEnteredRuntime = false;
  bool startWasSeen = false;
  bool hasAwaitedStart = false;
  u32 callsFromUnseenCode = 0;  // that it is in
  // Since it last entered the runtime.
  bool maySynchronise = false;  // it may follow all that any thread has done
  bool mayAcquire = false;      // or what any has released, and that is not in the log yet
  bool mayHearProcesses = false;
  u64 stampAtRelease = 0;  // of the log, when it last released to anything
};
extern thread_local constinit HostThread thisThread;

class HostThreads {
 public:
  HostThreads(Recording& recording, SharedGm& shared) : recording_(&recording), shared_(&shared) {}

  // Around the start of a thread; the first is called without the process's lock.
  static void beginStart() { ++starting_; }
  void finishStart(pthread_t child);
  // Without the lock: gives a new thread's parent the time to finish its start.
  static void awaitStart();

  // These are called without the process's lock. The second is just before the unlock, or with 0 before
  // whatever may be one.
  static void acquire(u64 mutex);
  static void release(u64 mutex);

  // For a thread that runs the program's callbacks, which may be unseen code.
  u32 newNumber();

  // As the current thread enters the runtime.
  void enter();
  // Records that the current thread follows something.
  void follow(OrderOp op, u64 object);
  // It has waited for work, which other processes may now rely on.
  void tellProcesses() { takeTurns(OrderOp::TellProcesses); }

  void takeTurn(OrderOp op, const SharedFile& file);

  void forgetParent();

 private:
  static void log(OrderOp op, u64 object);
  void postLog();
  u32 numberOf(const SyncLog::Entry& entry);
  void post(OrderOp op, u32 thread, u64 object) {
    recording_->post(Level::op, OrderEdge{op, thread, 0, object});
  }
  void takeTurns(OrderOp op);

  static inline std::atomic<u32> starting_ = 0;
  static inline std::atomic<u32> threads_ = 0;
  Recording* recording_;
  SharedGm* shared_;
  u32 strangers_ = 0;  // stands for the threads that lock and unlock, and never enter the runtime
  // Threads that may release all they know at any time, and whether they always may.
  std::map<u32, bool> inUnseenCode_;
  std::map<pthread_t, u32> started_;  // that have not entered the runtime yet
};

}  // namespace npusan::model
