#include "runtime/streams/host_threads.h"

#include <unistd.h>

#include <algorithm>

namespace npusan::model {

thread_local constinit HostThread thisThread;

namespace {

constinit SyncLog syncLog;

}  // namespace

void HostThreads::finishStart(pthread_t child) {
  enter();
  recording_->post(Level::op,
                   OrderEdge{OrderOp::AwaitThread, started_[child] = ++threads_, 0, thisThread.number});
  --starting_;
}

// A start that throws never finishes, so the wait has an end.
void HostThreads::awaitStart() {
  constexpr int kPatience = 2000;
  for (int turn = 0; thisThread.number == 0 && starting_ > 0 && turn < kPatience; ++turn) usleep(100);
}

u32 HostThreads::newNumber() {
  const u32 number = ++threads_;
  inUnseenCode_[number] = true;
  return number;
}

// A second thread starts out knowing all that the first has done.
void HostThreads::log(OrderOp op, u64 object) {
  if (threads_ <= 1 && starting_ == 0) return;
  if (HostThread& self = thisThread; self.number == 0 && !std::exchange(self.hasAwaitedStart, true)) {
    awaitStart();
    self.maySynchronise |= starting_ > 0;  // its entries may not be known as its own
  }
  syncLog.add({op, object, pthread_self(), thisThread.number});
}

void HostThreads::acquire(u64 mutex) {
  thisThread.mayHearProcesses = true;
  log(OrderOp::Acquire, mutex);
}

void HostThreads::release(u64 mutex) {
  HostThread& self = thisThread;
  if (mutex == 0 && self.stampAtRelease == syncLog.stamp() && !self.maySynchronise) return;
  const u64 stamp = syncLog.stamp();
  if (self.maySynchronise) log(OrderOp::AwaitThreads, 0);
  if (std::exchange(self.mayAcquire, false)) acquire(0);
  log(OrderOp::Release, mutex);
  if (mutex == 0) self.stampAtRelease = stamp;
}

u32 HostThreads::numberOf(const SyncLog::Entry& entry) {
  if (entry.number != 0) return entry.number;
  if (const auto start = started_.find(entry.thread); start != started_.end()) return start->second;
  if (strangers_ == 0) strangers_ = ++threads_;
  post(OrderOp::AwaitThreads, strangers_, 0);
  return strangers_;
}

// A thread learns nothing from the device outside the runtime, so its edges can be posted late.
void HostThreads::postLog() {
  const std::optional<std::vector<SyncLog::Entry>> entries = syncLog.take();
  if (!entries) {
    for (u32 thread = 1; thread <= threads_; ++thread) post(OrderOp::AwaitThreads, thread, 0);
    return;
  }
  if (std::ranges::count(*entries, OrderOp::Acquire, &SyncLog::Entry::op) > 0) {
    for (const auto& [thread, always] : inUnseenCode_) post(OrderOp::Release, thread, 0);
  }
  for (const SyncLog::Entry& entry : *entries) post(entry.op, numberOf(entry), entry.object);
}

void HostThreads::enter() {
  HostThread& self = thisThread;
  self.hasEnteredRuntime = true;
  if (std::exchange(self.mayAcquire, false)) acquire(0);
  postLog();
  if (self.number == 0) {
    const auto start = started_.extract(pthread_self());
    self.number = start ? start.mapped() : ++threads_;
    self.startWasSeen = !start.empty();
    self.maySynchronise |= start.empty();
  }
  const bool followsAll = std::exchange(self.maySynchronise, false) || self.inUnseenCode;
  if (followsAll && threads_ > 1) follow(OrderOp::AwaitThreads, 0);
  if (std::exchange(self.mayHearProcesses, false) || followsAll) takeTurns(OrderOp::AwaitProcesses);

  if (self.inUnseenCode) {
    inUnseenCode_.try_emplace(self.number, false);
  } else if (const auto was = inUnseenCode_.find(self.number); was != inUnseenCode_.end() && !was->second) {
    follow(OrderOp::Release, 0);
    inUnseenCode_.erase(was);
  }
}

void HostThreads::follow(OrderOp op, u64 object) { post(op, thisThread.number, object); }

void HostThreads::takeTurns(OrderOp op) {
  for (const auto& file : shared_->files()) takeTurn(op, *file);
}

void HostThreads::takeTurn(OrderOp op, const SharedFile& file) {
  if (!recording_->wants(Level::op)) return;
  recording_->post(Level::op,
                   OrderEdge{op, thisThread.number, 0, file.identity(), ++file.as<SharedGm::Head>().turns});
}

void HostThreads::forgetParent() {
  thisThread.number = threads_ = starting_ = 0;
  strangers_ = 0;
  started_.clear();
  inUnseenCode_.clear();
  syncLog.forgetParent();
}

}  // namespace npusan::model
