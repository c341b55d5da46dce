// Streams are queues of tasks. A task runs on whichever thread is in the runtime when its turn
// comes: at once under the eager schedule, and under the late one when something waits for it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "emulator/schedule/schedule.h"
#include "runtime/ipc/activity.h"
#include "runtime/streams/host_threads.h"

namespace npusan::model {

using Lock = std::unique_lock<std::recursive_mutex>;

struct Stream;

// The call that queued a task.
struct Origin {
  const char* call = "";
  HostStack stack;
  Stream* stream = nullptr;
  u64 window = 0;
};

// How a launch stands that has begun and cannot go on.
struct Stall {
  bool canTimeOut;  // it waits in a loop that may end by itself
  bool hasBarelyWaited;
  bool holdsCores;
  bool wantsCores;
  bool hasRival;  // for cores
};

struct Task {
  // Goes on as far as it can. True when it has finished.
  std::function<bool(const Origin&)> advance;
  // For a task that may wait for ever: reports the wait, after which `advance` finishes.
  std::function<void(const Origin&, StuckCause)> giveUp;
  // The stream that it waits for, if it knows.
  std::function<Stream*()> awaited;
  // Only a launch has these. After the second, `advance` gives its loops some turns.
  std::function<Stall()> stall;
  std::function<void()> passTime;
};

// A task that never waits.
inline Task taskThat(std::function<void(const Origin&)> run) {
  return {[run = std::move(run)](const Origin& origin) { return run(origin), true; }};
}

struct Stream {
  struct Queued {
    Task task;
    Origin origin;
    bool begun = false;
    std::optional<SteadyClock::time_point> awaitedSince;  // of a launch that could time out

    bool isOpenLaunch() const { return begun && task.stall; }
  };

  u32 id;
  u32 device;
  std::deque<Queued> queue;
  u64 finished = 0;
  u32 callbackThread = 0;  // its number in the records, once there has been a callback
  u64 awaited = 0;         // how many of its tasks the host has seen to be finished

  u64 submitted() const { return finished + queue.size(); }
  void noteAwaited(u64 tasks) { awaited = std::max(awaited, tasks); }
};

class StreamSet {
 public:
  StreamSet(std::recursive_mutex& mutex, Recording& recording, Channel& channel, Schedule& schedule)
      : mutex_(&mutex), recording_(&recording), channel_(&channel), schedule_(&schedule) {}

  Stream& create(u32 device);
  // The current thread has waited for it, so it may use the id again without ordering anything more.
  void destroy(Stream& stream) { unused_.emplace(thisThread.number, stream.id); }

  void submit(Task task, Origin origin);

  // Runs what the schedule runs while the host is not waiting.
  void stir();
  // Holds back a thread that is far ahead of the ranks that its stream waits for, as a full queue does.
  void pace(Lock& lock);
  // Runs at least one task if any can run, for a host that polls `wanted`.
  void nudge(Stream& wanted);
  // Runs tasks until `wanted` has none left, or else until none can run. True in the first case.
  bool drain(Stream& wanted);
  // The host reads GM, as it does when it polls for a kernel's answer.
  void noteDownload();
  // Whether more than one stream has tasks.
  bool crowded() const { return busy_.size() > 1; }
  std::vector<Stream*> withTasks();

  // Runs tasks, those of `wanted` first, and sleeps when none can run, until `done`. Waits that
  // nothing can end are given up on the way, and so is this one if `giveUp` is set.
  // False if the deadline came first.
  struct Wait {
    std::function<bool()> done;
    Stream* wanted = nullptr;
    SteadyClock::time_point deadline = SteadyClock::time_point::max();
    std::function<void(StuckCause)> giveUp;
  };
  bool wait(Lock& lock, const Wait& wait);

  // Something that a task or thread may wait for has happened.
  void wake() {
    ++changes_;
    changed_->notify_all();
  }

  // Runs all that can run now, whatever the schedule.
  void runAll();
  // The same, and then waits for the launches that have begun.
  void finishLaunches(Lock& lock);
  // The same, and then waits for other processes, as long as they could help.
  void finishAtExit(Lock& lock);

  void forgetParent();

 private:
  bool advance(Stream& stream);
  bool step(Stream* wanted);
  bool anyOpenLaunch();
  Stream::Queued& head(u32 id) { return streams_[id - 1].queue.front(); }

  // In stuck_streams.cpp.
  bool hopeless(const Wait* own) const;
  bool anyCanTimeOut();
  bool passTime(SteadyClock::duration patience);
  bool passMoment();
  bool passTimeFor(const Wait& wait);
  bool giveUpWaits(StuckCause cause);
  bool giveUpCause(StuckCause cause, const Stream* wanted);
  bool countLook();
  bool hasLookedTooLong();
  void noteFruitlessQuery(const Stream& wanted);
  bool hostMayWaitUnseen();

  void sleep(Lock& lock, u32 timesSlept, SteadyClock::time_point deadline);
  void startAttendant();
  void attend();

  std::recursive_mutex* mutex_;
  Recording* recording_;
  Channel* channel_;
  Schedule* schedule_;
  std::deque<Stream> streams_;      // by id, from 1
  std::multimap<u32, u32> unused_;  // by thread
  std::set<u32> busy_;
  Stream* outrun_ = nullptr;  // by the call in hand
  // Replaced in a forked child, where its waiters do not exist.
  std::condition_variable_any* changed_ = new std::condition_variable_any;
  u64 changes_ = 0;
  std::multiset<const Wait*> waits_;
  bool attended_ = false;
  bool exiting_ = false;

  // How long a loop with a count is spared while another thread or process could still end it.
  static constexpr SteadyClock::duration kPatience = std::chrono::seconds(1);
  SteadyClock::duration patience_ = kPatience;

  // The host's queries and downloads since a task last got further by itself.
  struct Looks {
    u64 changes = 0;
    u64 count = 0;
    u64 countAttended = 0;  // when the attendant last came by
    std::optional<IdleWatch> idle;
  };
  Looks looks_;
};

}  // namespace npusan::model
