#include "host_analyzer/run/progress.h"

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/output/console.h"

namespace npusan {
namespace {

constexpr double kTerminalSeconds = 2;
constexpr double kLogSeconds = 60;
constexpr std::string_view kEraseLine = "\033[K";

}  // namespace

Progress::Progress(std::optional<double> seconds)
    : terminal_(isTerminal(stderr)),
      interval_(seconds.value_or(terminal_ ? kTerminalSeconds : kLogSeconds)) {}

void Progress::tick(const Verdict& verdict) {
  tick([&verdict] {
    return fmt::format("checking: {} of {}, {} so far", counted(verdict.records, "record"),
                       counted(verdict.launches, "kernel run"), counted(verdict.findings.size(), "finding"));
  });
}

void Progress::tick(const std::function<std::string()>& state) {
  const auto now = std::chrono::steady_clock::now();
  if (interval_.count() == 0 || now - last_ < interval_) return;
  last_ = now;
  drawn_ = terminal_;
  say(fmt::format("{}npusan: {}{}", terminal_ ? kEraseLine : "", printable(state()),
                  terminal_ ? '\r' : '\n'));
}

void Progress::erase() {
  if (std::exchange(drawn_, false)) say(kEraseLine);
}

}  // namespace npusan
