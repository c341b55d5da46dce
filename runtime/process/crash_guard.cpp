#include "runtime/process/crash_guard.h"

#include <pthread.h>

#include <atomic>

#include "emulator/launch/launch.h"

namespace npusan::model {
namespace {

// A handler gets no argument. One launch steps at a time, so there is one guard at most.
std::atomic<CrashGuard*> activeGuard = nullptr;
std::atomic<pthread_t> guardedThread;
std::atomic<int> postponedSignal = 0;

// The crash may be a stack overflow.
std::array<char, size_t{256} << 10U> handlerStack;

bool asksToEnd(int signal) { return signal == SIGINT || signal == SIGTERM; }

void endBy(int signal) {
  std::signal(signal, SIG_DFL);
  raise(signal);
}

}  // namespace

CrashGuard::CrashGuard(Channel& channel) : channel_(&channel) {
  guardedThread = pthread_self();
  activeGuard = this;
  const stack_t stack{.ss_sp = handlerStack.data(), .ss_flags = 0, .ss_size = handlerStack.size()};
  sigaltstack(&stack, &previousStack_);
  struct sigaction action{};
  action.sa_handler = handle;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (size_t i = 0; i < kSignals.size(); ++i) {
    // A program that handles such a request may go on, and is left to it.
    if (asksToEnd(kSignals[i]) && sigaction(kSignals[i], nullptr, &previous_[i]) == 0 &&
        previous_[i].sa_handler != SIG_DFL)
      continue;
    sigaction(kSignals[i], &action, &previous_[i]);
  }
}

CrashGuard::~CrashGuard() {
  restoreHandlers();
  sigaltstack(&previousStack_, nullptr);
  deliverPostponed();
  activeGuard = nullptr;
}

void CrashGuard::restoreHandlers() {
  for (size_t i = 0; i < kSignals.size(); ++i) {
    if (!asksToEnd(kSignals[i]) || previous_[i].sa_handler == SIG_DFL)
      sigaction(kSignals[i], &previous_[i], nullptr);
  }
}

void CrashGuard::deliverPostponed() {
  if (postponedSignal == 0) return;
  activeGuard.load()->channel_->flush();
  endBy(postponedSignal);
}

// Only the core that was running has records in its ring.
bool CrashGuard::rescueFromKernel() {
  if (current.awaitsHelpers) return activeGuard.load()->channel_->flush(), true;
  if (current.running == nullptr || (current.rings != nullptr && current.rings->draining())) return false;
  if (current.rings == nullptr) return true;
  current.rings->drain(current.seat, false);
  activeGuard.load()->channel_->flush();
  return true;
}

// The rescue is not async-signal-safe. If it fails too, the stream ends early or fails its
// checksum, and either leaves the verdict incomplete.
void CrashGuard::handle(int signal) {
  const bool guarded = pthread_equal(pthread_self(), guardedThread) != 0;
  if (!asksToEnd(signal)) {
    insistOnTurn();  // the block will crash again, after the records of those before it
    if (CrashGuard* guard = activeGuard) guard->restoreHandlers();
    rescueFromKernel();
    raise(signal);
  } else if (activeGuard == nullptr || (guarded && rescueFromKernel())) {
    endBy(signal);
  } else if (guarded) {
    postponedSignal = signal;
  } else {
    pthread_kill(guardedThread, signal);
  }
}

}  // namespace npusan::model
