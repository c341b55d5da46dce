#include "runtime/streams/host_threads.h"

#include <unistd.h>

namespace npusan::model {

thread_local constinit HostThread thisThread;

void HostThreads::finishStart(pthread_t child) {
  enter();
  recording_->post(Level::op,
                   OrderEdge{OrderOp::AwaitThread, started_[child] = newNumber(), 0, thisThread.number});
  --starting_;
}

// A start that throws never finishes, so the wait has an end.
void HostThreads::awaitStart() {
  constexpr int kPatience = 2000;
  for (int turn = 0; thisThread.number == 0 && starting_ > 0 && turn < kPatience; ++turn) usleep(100);
}

void HostThreads::enter() {
  HostThread& self = thisThread;
  if (self.number == 0) {
    const auto start = started_.extract(pthread_self());
    self.number = start ? start.mapped() : newNumber();
    self.maySynchronise |= start.empty();
  }
  if (!std::exchange(self.maySynchronise, false) && !self.inUnseenCode) return;
  if (threads_ > 1) follow(OrderOp::AwaitThreads, 0);
  takeTurns(OrderOp::AwaitProcesses);
}

void HostThreads::follow(OrderOp op, u64 object) {
  recording_->post(Level::op, OrderEdge{op, thisThread.number, 0, object});
}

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
  started_.clear();
}

}  // namespace npusan::model
