#include "emulator/launch/block_deadline.h"

#include <ucontext.h>
#include <unistd.h>

#include <system_error>

#include "emulator/launch/current_core.h"

namespace npusan::model {
namespace {

// One launch steps at a time, so there is one handler at most.
struct sigaction programsAction;

u64 codeAt(const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP];
#else
  return context.uc_mcontext.pc;
#endif
}

void passToProgram(int signal, siginfo_t* info, void* context) {
  if ((programsAction.sa_flags & SA_SIGINFO) != 0) return programsAction.sa_sigaction(signal, info, context);
  if (programsAction.sa_handler != SIG_DFL && programsAction.sa_handler != SIG_IGN)
    programsAction.sa_handler(signal);
}

// Only the kernel's own code can be left at any point. The model stops at its next instruction.
void handleDeadline(int signal, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &programsAction)
    return passToProgram(signal, info, context);
  if (current.running == nullptr || current.running->core.journal == nullptr) return;
  current.running->core.journal->fail();
  if (current.plan->image.contains(codeAt(*static_cast<ucontext_t*>(context)))) insistOnTurn();
}

}  // namespace

DeadlineHandler::DeadlineHandler() {
  struct sigaction action{};
  action.sa_sigaction = handleDeadline;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(kDeadlineSignal, &action, &programsAction);
}

DeadlineHandler::~DeadlineHandler() { sigaction(kDeadlineSignal, &programsAction, nullptr); }

BlockDeadline::BlockDeadline() {
  sigevent event{.sigev_value = {.sival_ptr = &programsAction},
                 .sigev_signo = kDeadlineSignal,
                 .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = gettid();
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a timer");
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, kDeadlineSignal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

void BlockDeadline::setIn(std::chrono::nanoseconds time) {
  constexpr timespec kAgain{0, 1'000'000};
  const itimerspec setting{kAgain, {time.count() / std::nano::den, time.count() % std::nano::den}};
  timer_settime(timer_, 0, &setting, nullptr);
}

}  // namespace npusan::model
