#include "operators/tiling/trace.h"

#include <execinfo.h>
#include <sys/time.h>
#include <unistd.h>

#include <bit>
#include <utility>

namespace npusan::op {
namespace {

// Of the processor's time. A tiling function takes microseconds.
constexpr long kCallSeconds = 2;

Trace idleTrace;
Trace* activeTrace = &idleTrace;
u32 callNumber = 1;
u32 edgesNumbered = 0;
// By edge, and by a hash of the place: the last call that went there.
std::array<u32, 1U << 20U> edgeCalls;
std::array<u32, 1U << 12U> comparisonCalls;

[[noreturn, gnu::noinline]] void fail(Failure failure) {
  activeTrace->failure = failure;
  activeTrace->frameCount = backtrace(activeTrace->frames.data(), Trace::kMostFrames);
  _exit(1);
}

void noteSignal(int signal) {
  fail(signal == SIGFPE          ? Failure::DivisionByZero
       : signal == SIGABRT       ? Failure::Abort
       : signal == kTimeUpSignal ? Failure::Endless
                                 : Failure::Crash);
}

void noteComparison(void* place, u64 left, u64 right) {
  constexpr u64 kLargestSize = u64{1} << 32U;
  if (left == right || left > kLargestSize || right > kLargestSize) return;
  u32& last = comparisonCalls[std::bit_cast<u64>(place) % comparisonCalls.size()];
  if (std::exchange(last, callNumber) != callNumber && activeTrace->comparisonCount < Trace::kMostComparisons)
    activeTrace->comparisons[activeTrace->comparisonCount++] = {left, right};
}

void setTimer(long seconds) {
  const itimerval timer{{}, {seconds, 0}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

void traceInto(Trace& trace) {
  activeTrace = &trace;
  backtrace(trace.frames.data(), 1);  // its first call loads a library
  static std::array<char, size_t{128} << 10U> signalStack;
  const stack_t stack{.ss_sp = signalStack.data(), .ss_flags = 0, .ss_size = signalStack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = noteSignal;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT, kTimeUpSignal})
    sigaction(signal, &action, nullptr);
}

void beginCall() {
  ++callNumber;
  activeTrace->edgeCount = activeTrace->comparisonCount = activeTrace->frameCount = 0;
  activeTrace->failure = Failure::None;
  activeTrace->inCall = true;
  setTimer(kCallSeconds);
}

void endCall() {
  setTimer(0);
  activeTrace->inCall = false;
}

#pragma GCC visibility push(default)
extern "C" {

void __sanitizer_cov_trace_pc_guard_init(u32* first, const u32* last) {
  for (u32* guard = first; guard != last && *guard == 0; ++guard) *guard = ++edgesNumbered;
}

void __sanitizer_cov_trace_pc_guard(const u32* guard) {
  if (std::exchange(edgeCalls[*guard % edgeCalls.size()], callNumber) != callNumber &&
      activeTrace->edgeCount < Trace::kMostEdges)
    activeTrace->edges[activeTrace->edgeCount++] = *guard;
}

// Only x86 has a signal for this.
void __sanitizer_cov_trace_div8(u64 divisor) {
  if (divisor == 0) fail(Failure::DivisionByZero);
}
void __sanitizer_cov_trace_div4(u32 divisor) { __sanitizer_cov_trace_div8(divisor); }

void __sanitizer_cov_trace_cmp8(u64 left, u64 right) {
  noteComparison(__builtin_return_address(0), left, right);
}
void __sanitizer_cov_trace_cmp4(u32 left, u32 right) {
  noteComparison(__builtin_return_address(0), left, right);
}
[[gnu::alias("__sanitizer_cov_trace_cmp8")]] void __sanitizer_cov_trace_const_cmp8(u64 left, u64 right);
[[gnu::alias("__sanitizer_cov_trace_cmp4")]] void __sanitizer_cov_trace_const_cmp4(u32 left, u32 right);

// Nothing so narrow is a size.
void __sanitizer_cov_trace_cmp1() {}
void __sanitizer_cov_trace_cmp2() {}
void __sanitizer_cov_trace_const_cmp1() {}
void __sanitizer_cov_trace_const_cmp2() {}
void __sanitizer_cov_trace_switch() {}

void __sanitizer_cov_missing_code() { fail(Failure::MissingCode); }
}
#pragma GCC visibility pop

}  // namespace npusan::op
