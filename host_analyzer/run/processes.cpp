#include "host_analyzer/run/processes.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <optional>
#include <sstream>
#include <thread>
#include <utility>

namespace npusan {
namespace {

// Nothing if it has ended. The fields are numbered as in proc(5).
std::optional<ProcessStatus> readStatus(const std::filesystem::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line, '\0');
  const size_t nameStart = line.find('(') + 1;
  const size_t nameEnd = line.rfind(')');
  if (nameEnd == std::string::npos) return std::nullopt;
  std::istringstream rest(line.substr(nameEnd + 1));
  const std::vector<std::string> fields(std::istream_iterator<std::string>(rest), {});
  const auto number = [&fields](size_t field) { return std::stol(fields.at(field - 3)); };
  const char state = fields.at(0).front();
  // A process whose first thread has ended shows as a zombie too.
  if ((state == 'Z' || state == 'X') && number(20) <= 1) return std::nullopt;
  const double ticks = number(14) + number(15) + number(16) + number(17);
  return ProcessStatus{std::stoi(line), static_cast<pid_t>(number(4)),
                       line.substr(nameStart, nameEnd - nameStart), state == 'S' || state == 'Z',
                       ticks / sysconf(_SC_CLK_TCK)};
}

}  // namespace

void adoptOrphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

bool hasChildren() {
  siginfo_t ignored;
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

std::vector<ProcessStatus> descendants(const std::set<pid_t>& spared) {
  if (!hasChildren()) return {};
  std::map<pid_t, std::vector<ProcessStatus>> children;
  std::error_code unmounted;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unmounted)) {
    if (std::isdigit(entry.path().filename().native().front()) == 0) continue;
    if (const std::optional<ProcessStatus> status = readStatus(entry); status && !spared.contains(status->id))
      children[status->parent].push_back(*status);
  }
  std::vector<ProcessStatus> found = std::move(children[getpid()]);
  for (size_t i = 0; i < found.size(); ++i)
    std::ranges::move(std::exchange(children[found[i].id], {}), back_inserter(found));
  return found;
}

// One may fork while its siblings are killed, and one in a device driver may take long to die.
void killDescendants(const std::set<pid_t>& spared) {
  constexpr int kRounds = 200;
  constexpr std::chrono::milliseconds kPause(10);
  for (int round = 0; round < kRounds; ++round) {
    bool any = false;
    for (const ProcessStatus& process : descendants(spared)) any |= kill(process.id, SIGKILL) == 0;
    if (!any) return;
    std::this_thread::sleep_for(kPause);
  }
}

bool hasLoadedRuntime(pid_t process) {
  std::ifstream mappings("/proc/" + std::to_string(process) + "/maps");
  for (std::string line; std::getline(mappings, line);) {
    if (line.find("/libnpusan_rt.so") != std::string::npos) return true;
  }
  return false;
}

bool isIgnored(int signal) {
  struct sigaction current{};
  return sigaction(signal, nullptr, &current) == 0 && current.sa_handler == SIG_IGN;
}

sigset_t blockRunSignals(sigset_t& originalMask) {
  // If it were ignored, children would end without a trace.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGCHLD);
  sigaddset(&blocked, SIGTERM);
  for (const int signal : {SIGINT, SIGHUP, SIGQUIT}) {
    if (!isIgnored(signal)) sigaddset(&blocked, signal);
  }
  sigprocmask(SIG_BLOCK, &blocked, &originalMask);
  return blocked;
}

}  // namespace npusan
