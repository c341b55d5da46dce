// The order among the host's threads and processes. Instrumented host code says where a thread starts
// another, and where it may synchronise: at an atomic or volatile access, or in a call to code that
// was not seen. From there on the thread follows all that the others have done. A call that comes
// straight from unseen code follows them too.
#pragma once

#include <pthread.h>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "runtime/streams/shared_gm.h"

namespace npusan::model {

struct HostThread {
  u32 number = 0;  // 0 until it enters the runtime
  bool inUnseenCode = true;
  bool hasRunSeenCode = false;
  bool maySynchronise = false;  // since it last entered the runtime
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

  u32 newNumber() { return ++threads_; }

  // As the current thread enters the runtime.
  void enter();
  // Records that the current thread follows something.
  void follow(OrderOp op, u64 object);
  // It has waited for work, which other processes may now rely on.
  void tellProcesses() { takeTurns(OrderOp::TellProcesses); }

  void takeTurn(OrderOp op, const SharedFile& file);

  void forgetParent();

 private:
  void takeTurns(OrderOp op);

  static inline std::atomic<u32> starting_ = 0;
  Recording* recording_;
  SharedGm* shared_;
  u32 threads_ = 0;
  std::map<pthread_t, u32> started_;  // that have not entered the runtime yet
};

}  // namespace npusan::model
