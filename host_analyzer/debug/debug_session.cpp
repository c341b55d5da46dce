#include "host_analyzer/debug/debug_session.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <filesystem>

#include "host_analyzer/debug/inspector.h"
#include "host_analyzer/output/console.h"
#include "host_analyzer/run/child.h"
#include "host_analyzer/run/processes.h"
#include "recorder/dump/counter_file.h"
#include "recorder/dump/debugger_link.h"

namespace npusan {
namespace {

// gdb splits and expands a command's arguments, so the script's path goes by this variable.
constexpr const char* kScriptVariable = "NPUSAN_GDB_SCRIPT";

// Its wait status, or nothing if it cannot be started. A `quiet` one writes nowhere.
std::optional<int> runGdb(std::vector<std::string> words, int input, bool quiet,
                          std::map<std::string, std::string> settings = {}) {
  words.insert(words.begin(), "gdb");
  // The home of the user's Python would keep gdb's own from starting.
  settings["PYTHONHOME"] = "";
  std::vector<std::string> entries = environmentWith(settings);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
    if (quiet) posix_spawn_file_actions_addopen(&files, output, "/dev/null", O_WRONLY, 0);
  }
  pid_t gdb = 0;
  const int failure =
      posix_spawnp(&gdb, "gdb", &files, nullptr, pointersTo(words).data(), pointersTo(entries).data());
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) return std::nullopt;
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(gdb, &status, 0));
  return status;
}

void redirectToNothing(int descriptor) { dup2(FileDescriptor(open("/dev/null", O_RDWR)).get(), descriptor); }

// In a session of its own, which the Ctrl-C for gdb does not reach. The program's output has been shown once.
[[noreturn]] void serveSecondRun(const RunPlan& plan, const Supervision& supervision, Inspector& inspector) {
  setsid();
  adoptOrphans();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  redirectToNothing(STDOUT_FILENO);
  redirectToNothing(STDERR_FILENO);
  try {
    runAndCollect(
        plan, supervision, std::bind_front(&Inspector::consume, &inspector), [] {},
        std::bind_front(&Inspector::answer, &inspector));
  } catch (const std::exception&) {
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

// The process that has come to the finding's launch. Says why if none does.
std::optional<pid_t> awaitArrival(const FileDescriptor& arrivals, double timeoutSeconds) {
  constexpr double kLongestSeconds = 1e6;
  pollfd watched{arrivals.get(), POLLIN, 0};
  const int ready =
      poll(&watched, 1,
           timeoutSeconds > 0 ? static_cast<int>(1000 * std::min(timeoutSeconds, kLongestSeconds)) : -1);
  pid_t process = 0;
  if (ready > 0 && read(arrivals.get(), &process, sizeof process) == sizeof process) return process;
  say("error", fmt::format("the second run did not come to the finding's launch{}",
                           ready < 0    ? " before it was interrupted"
                           : ready == 0 ? " within the --timeout"
                                        : "; the program has to do the same each time"));
  return std::nullopt;
}

}  // namespace

DebugSession::DebugSession(DebugChoice choice)
    : choice_(choice), commands_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  redirectToNothing(STDIN_FILENO);
  const std::optional<int> status =
      runGdb({"-nx", "-batch", "-ex", "python gdb.events.gdb_exiting"}, STDIN_FILENO, true);
  if (status == 0) return;
  throw UsageError(fmt::format(
      "npusan debug needs gdb 12 or later with Python, and {}; on Debian and Ubuntu, install it with "
      "`sudo apt-get install gdb`",
      status ? "the gdb on the PATH is older or has no Python" : "there is no gdb on the PATH"));
}

void DebugSession::noteFirstRun(const Chunk& chunk) {
  if (std::optional<LaunchName> name = namer_.take(chunk)) launches_.push_back(std::move(*name));
}

void DebugSession::debug(const Verdict& verdict, RunPlan plan, const Supervision& supervision) const {
  std::vector<DebugStop> stops = stopsFor(verdict, launches_, choice_);
  if (stops.empty())
    return say("note", "no finding is at an instruction of a kernel, so gdb was not started");
  const std::string socket = questionsBeside(supervision.socketPath());
  // Time goes on while gdb has stopped the program.
  const double timeoutSeconds = std::exchange(plan.timeoutSeconds, 0);
  plan.environment[environment::kDebugger] = socket;
  plan.environment[environment::kCounts].clear();

  // The first run may have been interrupted, which leaves signals blocked.
  sigset_t none;
  sigemptyset(&none);
  const auto interrupt = std::signal(SIGINT, SIG_IGN);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGINT, interrupt);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) failWithErrno("cannot run the program again");
  const FileDescriptor arrivals(ends[0]);
  FileDescriptor announcer(ends[1]);
  std::fflush(nullptr);
  const pid_t server = fork();
  if (server < 0) failWithErrno("cannot run the program again");
  if (server == 0) {
    Inspector inspector(std::move(stops), getppid(), [&announcer](pid_t process) {
      std::ignore = write(announcer.get(), &process, sizeof process);
    });
    serveSecondRun(plan, supervision, inspector);
  }
  announcer = FileDescriptor();

  std::signal(SIGINT, [](int /*signal*/) {});
  if (const std::optional<pid_t> process = awaitArrival(arrivals, timeoutSeconds)) {
    const std::string script = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() /
                               "share/npusan/gdb/commands.py";
    // In a namespace of its own, as the user's .gdbinit may have defined the same names.
    const std::string start = fmt::format(
        "python import os, runpy; runpy.run_path(os.environ['{}'])['start']({})", kScriptVariable, *process);
    if (!runGdb({"-q", "-ex", start}, commands_.get(), false,
                {{environment::kDebugger, socket}, {kScriptVariable, script}}))
      say("error", "cannot start gdb");
  }
  kill(server, SIGTERM);
  TEMP_FAILURE_RETRY(waitpid(server, nullptr, 0));
}

}  // namespace npusan
