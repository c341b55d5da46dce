#include "runtime/process/crash_guard.h"

namespace npusan::model {
namespace {

CrashGuard* active = nullptr;

// The crash may be a stack overflow.
std::array<char, size_t{256} << 10U> handlerStack;

}  // namespace

CrashGuard::CrashGuard(std::function<void()> rescue) : rescue_(std::move(rescue)) {
  active = this;
  const stack_t stack{.ss_sp = handlerStack.data(), .ss_flags = 0, .ss_size = handlerStack.size()};
  sigaltstack(&stack, &previousStack_);
  struct sigaction action{};
  action.sa_handler = handle;
  action.sa_flags = SA_ONSTACK;
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &previous_[i]);
}

CrashGuard::~CrashGuard() {
  restoreHandlers();
  sigaltstack(&previousStack_, nullptr);
  active = nullptr;
}

void CrashGuard::restoreHandlers() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

// The rescue is not async-signal-safe. If it fails too, the stream ends early or fails its
// checksum, and either leaves the verdict incomplete.
void CrashGuard::handle(int signal) {
  active->restoreHandlers();
  active->rescue_();
  raise(signal);
}

}  // namespace npusan::model
