#include "operators/base/interruption.h"

#include <fmt/format.h>

#include <cstring>

#include "host_analyzer/run/processes.h"

namespace npusan::op {
namespace {

volatile std::sig_atomic_t caughtSignal = 0;
std::string otherCause;

void handleInterruptions(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    if (!isIgnored(signal)) std::signal(signal, handler);
  }
}

}  // namespace

void catchInterruptions() {
  handleInterruptions([](int signal) { caughtSignal = signal; });
}

void ignoreInterruptions() { handleInterruptions(SIG_IGN); }

void interrupt(std::string cause) {
  if (!interrupted()) otherCause = std::move(cause);
}

bool interrupted() { return caughtSignal != 0 || !otherCause.empty(); }

std::string causeOfInterruption() {
  return otherCause.empty() ? fmt::format("npusan was interrupted ({})", strsignal(caughtSignal))
                            : otherCause;
}

}  // namespace npusan::op
