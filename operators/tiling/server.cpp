#include "operators/tiling/server.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <bit>
#include <csignal>

#include "operators/base/interruption.h"
#include "operators/base/jobs.h"
#include "recorder/chip/operator_names.h"

namespace npusan::op {
namespace {

constexpr rlim_t kMostHostBytes = rlim_t{4} << 30U;
constexpr rlim_t kMostLogBytes = rlim_t{16} << 20U;
constexpr u32 kLoadingSeconds = 30;

// It counts the seconds one by one, so that the time for which npusan is suspended does not count.
bool answersWithin(int socket, u32 seconds) {
  pollfd watched{socket, POLLIN, 0};
  for (; seconds > 0 && !interrupted(); --seconds) {
    if (poll(&watched, 1, 1000) > 0) return true;
  }
  return false;
}

void sendMessage(int socket, std::string_view bytes) {
  const u64 size = bytes.size();
  const std::string framed = std::string(reinterpret_cast<const char*>(&size), sizeof size).append(bytes);
  TEMP_FAILURE_RETRY(send(socket, framed.data(), framed.size(), MSG_NOSIGNAL));
}

// Nothing once the other end has gone.
std::optional<std::string> receiveMessage(int socket) {
  u64 size = 0;
  if (TEMP_FAILURE_RETRY(recv(socket, &size, sizeof size, MSG_WAITALL)) != sizeof size) return std::nullopt;
  std::string bytes(size, '\0');
  if (TEMP_FAILURE_RETRY(recv(socket, bytes.data(), size, MSG_WAITALL)) != std::ssize(bytes))
    return std::nullopt;
  return bytes;
}

Answer answerFrom(const Trace& trace) {
  return {.edges = {trace.edges.begin(), trace.edges.begin() + trace.edgeCount},
          .comparisons = {trace.comparisons.begin(), trace.comparisons.begin() + trace.comparisonCount}};
}

Answer failureFrom(const Trace& trace, const Bridge& bridge) {
  Answer answer = answerFrom(trace);
  answer.failure = trace.failure == Failure::None ? Failure::Exit : trace.failure;
  Dl_info library{};
  dladdr(&bridge, &library);
  bool interrupted = false;
  for (u32 i = 0; i < trace.frameCount; ++i) {
    Dl_info holder{};
    dladdr(trace.frames[i], &holder);
    // A signal's frame has the instruction itself, and any other the one after a call.
    const u64 offset = std::bit_cast<u64>(trace.frames[i]) - std::bit_cast<u64>(library.dli_fbase);
    if (holder.dli_fbase == library.dli_fbase) answer.stack.push_back(interrupted ? offset : offset - 1);
    interrupted = i == 2 && trace.failure == Failure::Crash;
  }
  return answer;
}

std::string replyTo(std::string_view call, const Bridge& bridge, const Trace& trace) {
  const pid_t worker = getpid();
  const std::string_view tiled = bridge.tile(call);
  if (getpid() != worker) _exit(0);  // the operator's code has forked
  std::fflush(nullptr);
  Answer answer = answerFrom(trace);
  answer.tiled = decoded<Tiled>(tiled);
  return encoded(answer);
}

void answerCalls(int socket, const Bridge& bridge, Trace& trace) noexcept {
  traceInto(trace);
  while (const std::optional<std::string> call = receiveMessage(socket)) {
    std::ignore = ftruncate(STDERR_FILENO, 0);
    beginCall();
    // Memory that the operator's code has damaged may crash the process only after that code has returned.
    const std::string reply = replyTo(*call, bridge, trace);
    endCall();
    sendMessage(socket, reply);
  }
}

// The operator's code gets no input, and cannot fill the machine's memory, even by printing.
void confine(int log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);
  ignoreInterruptions();
  for (const int signal : {kTimeUpSignal, SIGXFSZ}) std::signal(signal, SIG_IGN);
  dup2(FileDescriptor(open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  for (const auto& [resource, most] :
       {std::pair{RLIMIT_DATA, kMostHostBytes}, {RLIMIT_FSIZE, kMostLogBytes}}) {
    const rlimit limit{most, most};
    setrlimit(resource, &limit);
  }
}

// Loading is slow, so the process that has loaded the library forks those that use it.
[[noreturn]] void serve(int socket, const fs::path& library, const Target& target) noexcept {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL);
  const auto* bridge = static_cast<const Bridge*>(handle != nullptr ? dlsym(handle, kBridgeSymbol) : nullptr);
  if (bridge == nullptr) {
    fmt::print(stderr, "{}\n", dlerror());
    _exit(1);
  }
  sendMessage(socket, bridge->describe(target.soc.name.c_str(), target.computeUnit.c_str(),
                                       countedCoresOf(target.soc.chip)));
  auto& trace = *static_cast<Trace*>(
      mmap(nullptr, sizeof(Trace), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  for (const pid_t server = getpid();;) {
    const pid_t worker = fork();
    if (worker < 0) _exit(1);
    if (worker == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      answerCalls(socket, *bridge, trace);
      if (getppid() == server) kill(server, SIGKILL);  // an orphan has another parent
      _exit(0);
    }
    int status = 0;
    waitpid(worker, &status, 0);
    // That is no fault of the case.
    if (!std::exchange(trace.inCall, false) || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)) _exit(1);
    sendMessage(socket, encoded(failureFrom(trace, *bridge)));
  }
}

}  // namespace

TilingServer::TilingServer(const fs::path& library, const Target& target)
    : library_(library), log_(memfd_create("log", MFD_CLOEXEC)) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) failWithErrno("cannot make a socket");
  socket_ = FileDescriptor(ends[0]);
  FileDescriptor served(ends[1]);
  fcntl(log_.get(), F_SETFL, O_APPEND);
  std::fflush(nullptr);
  process_ = fork();
  if (process_ < 0) failWithErrno("cannot start the operator's host code");
  if (process_ == 0) {
    socket_ = FileDescriptor();  // or a worker would never see this end close
    confine(log_.get());
    serve(served.get(), library, target);
  }
  served = FileDescriptor();
  if (!answersWithin(socket_.get(), kLoadingSeconds)) {
    stop();
    throw UsageError(
        fmt::format("the operator's host code has not loaded after {} s: the constructor of a global or an "
                    "OpDef does not return",
                    kLoadingSeconds));
  }
  const std::optional<std::string> described = receiveMessage(socket_.get());
  if (!described) {
    throw UsageError("the operator's host code fails as it is loaded:\n" +
                     (log().empty()
                          ? "a constructor of a global crashes, or calls a function that is in no source"
                          : firstErrorIn(log())));
  }
  definitions_ = decoded<std::vector<Definition>>(*described);
}

TilingServer::~TilingServer() { stop(); }

// With all that the operator's code has started.
void TilingServer::stop() const {
  kill(-process_, SIGKILL);
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

Answer TilingServer::call(const Call& call, u32 seconds) {
  if (interrupted()) return {};
  sendMessage(socket_.get(), encoded(call));
  if (!answersWithin(socket_.get(), seconds)) kill(-process_, kTimeUpSignal);
  const std::optional<std::string> answer =
      answersWithin(socket_.get(), kLoadingSeconds) ? receiveMessage(socket_.get()) : std::nullopt;
  if (answer) return decoded<Answer>(*answer);
  interrupt(
      fmt::format("the process that runs the host code of {} was killed, or no longer answers", call.type));
  return {};
}

std::string TilingServer::log() const { return readFile(pathOfDescriptor(log_.get())); }

}  // namespace npusan::op
