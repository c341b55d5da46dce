#include "runtime/process/page_guards.h"

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/process/process.h"

namespace npusan::model {
namespace {

// Each splits a mapping, of which a process has few.
constexpr size_t kMostGuards = 1024;

// The program's own, while any page is closed.
struct sigaction handlerBeforeGuards;

}  // namespace

u64 PageGuards::pageBytes() { return getpagesize(); }

void PageGuards::close(u64 begin, u64 end, const char* call, const HostStack& stack) {
  begin = (begin + pageBytes() - 1) / pageBytes() * pageBytes();
  end = end / pageBytes() * pageBytes();
  if (begin >= end) return;
  openBetween(begin, end);
  if (guards_.size() >= kMostGuards) return;
  if (guards_.empty()) {
    struct sigaction action{};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    sigaction(SIGSEGV, &action, &handlerBeforeGuards);
  }
  guards_[begin] = {end, call, stack};
  mprotect(std::bit_cast<void*>(begin), end - begin, PROT_NONE);
}

void PageGuards::openBetween(u64 begin, u64 end) {
  if (guards_.empty()) return;
  auto guard = guards_.lower_bound(end);
  while (guard != guards_.begin() && std::prev(guard)->second.end > begin) {
    --guard;
    mprotect(std::bit_cast<void*>(guard->first), guard->second.end - guard->first, PROT_READ | PROT_WRITE);
    guard = guards_.erase(guard);
  }
  struct sigaction current{};
  if (guards_.empty() && sigaction(SIGSEGV, nullptr, &current) == 0 && current.sa_sigaction == handle)
    sigaction(SIGSEGV, &handlerBeforeGuards, nullptr);
}

void PageGuards::openAll() {
  ++round_;
  openBetween(0, ~u64{0});
}

void PageGuards::report(u64 address) {
  const auto above = guards_.upper_bound(address);
  if (above == guards_.begin() || std::prev(above)->second.end <= address) return;
  const Guard& guard = std::prev(above)->second;
  recording_->post(Level::task, DestinationTouched{guard.call, address, guard.stack, hostStackAtFault()});
}

// With the pages open and the program's handler back, the access is tried again. One that has nothing to do
// with them then faults as it would have.
void PageGuards::handle(int signal, siginfo_t* fault, void* /*context*/) {
  const int error = errno;
  {
    const Process::Locked process = Process::lock();
    PageGuards& guards = process->pinned().guards();
    if (!Process::Locked::nested()) {
      guards.report(std::bit_cast<u64>(fault->si_addr));
      process->channel().flush();
    }
    guards.openAll();
    sigaction(signal, &handlerBeforeGuards, nullptr);
  }
  if (fault->si_code <= 0) raise(signal);  // it was sent
  errno = error;
}

}  // namespace npusan::model
