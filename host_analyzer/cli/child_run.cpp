#include "host_analyzer/cli/child_run.h"

#include <poll.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <list>

#include "host_analyzer/cli/files.h"
#include "recorder/messages.h"

namespace npusan {
namespace {

// A socket in a folder that only this user can enter.
class Listener {
 public:
  Listener() : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    folder_ = std::filesystem::absolute(std::filesystem::temp_directory_path() / "npusan-XXXXXX");
    if (path().size() >= sizeof address.sun_path) folder_ = "/tmp/npusan-XXXXXX";
    if (mkdtemp(folder_.data()) == nullptr) failWithErrno("cannot make " + folder_);
    path().copy(address.sun_path, sizeof address.sun_path - 1);
    if (bind(fd(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(fd(), SOMAXCONN) != 0) {
      failWithErrno("cannot listen at " + path());
    }
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() {
    unlink(path().c_str());
    rmdir(folder_.c_str());
  }

  std::string path() const { return folder_ + "/records"; }
  int fd() const { return socket_.get(); }

 private:
  FileDescriptor socket_;
  std::string folder_;
};

// The program, and the signals that concern it. An interrupt is passed on, so that the checker
// outlives the program and can report what it has seen.
class Child {
 public:
  explicit Child(std::vector<std::string> command) {
    sigset_t watched;
    sigemptyset(&watched);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&watched, signal);
    sigprocmask(SIG_BLOCK, &watched, &originalMask_);
    signals_ = FileDescriptor(signalfd(-1, &watched, SFD_CLOEXEC));

    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &originalMask_);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    errno = posix_spawnp(&pid_, words.front(), nullptr, &attributes, words.data(), environ);
    if (errno != 0) failWithErrno("cannot run " + command.front());
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (!ended_ && kill(pid_, SIGKILL) == 0) waitpid(pid_, nullptr, 0);
    sigprocmask(SIG_SETMASK, &originalMask_, nullptr);
  }

  int fd() const { return signals_.get(); }
  bool ended() const { return ended_; }
  RunEnd outcome() const {
    return {WIFEXITED(status_) ? WEXITSTATUS(status_) : 0, WIFSIGNALED(status_) ? WTERMSIG(status_) : 0, 0};
  }

  // False for an interrupt that has no program left to go to.
  bool handleSignal() {
    signalfd_siginfo info{};
    if (read(fd(), &info, sizeof info) < 0) failWithErrno("cannot wait for the program");
    if (info.ssi_signo != SIGCHLD) return !ended_ && kill(pid_, static_cast<int>(info.ssi_signo)) == 0;
    ended_ = ended_ || waitpid(pid_, &status_, WNOHANG) == pid_;
    return true;
  }

 private:
  sigset_t originalMask_{};
  FileDescriptor signals_;
  pid_t pid_ = 0;
  int status_ = 0;
  bool ended_ = false;
};

// The checker that this one runs under, as in `npusan run -- ctest` when the tests use npusan too.
// It gets a copy of the records, or it would conclude that no kernel ran.
class OuterChecker {
 public:
  OuterChecker() {
    const char* path = std::getenv(environment::kSocket);
    if (path == nullptr) return;
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    std::string_view(path).copy(address.sun_path, sizeof address.sun_path - 1);
    FileDescriptor link(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (connect(link.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
      socket_ = std::move(link);
  }

  // If it has gone, this checker's own verdict still stands.
  void forward(const Chunk& chunk) {
    for (std::string_view rest = chunk.bytes;
         !rest.empty() && socket_.get() >= 0 && chunk.tag != RunEnd::kTag;) {
      const ssize_t sent = TEMP_FAILURE_RETRY(send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
      if (sent < 0) socket_ = FileDescriptor();
      rest.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  }

 private:
  FileDescriptor socket_;
};

class Collector {
 public:
  explicit Collector(std::function<void(const Chunk&)> consume) : consume_(std::move(consume)) {}

  std::optional<std::string> collect(const Listener& listener, Child& child) {
    for (bool goOn = true; goOn;) {
      std::vector<pollfd> watched = {{listener.fd(), POLLIN, 0}, {child.fd(), POLLIN, 0}};
      for (const Connection& connection : connections_)
        watched.push_back({connection.socket.get(), POLLIN, 0});
      const bool lastLook = child.ended() && connections_.empty();
      if (TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), lastLook ? 0 : -1)) <= 0) break;
      auto ready = watched.begin() + 2;
      connections_.remove_if(
          [&](Connection& connection) { return (ready++)->revents != 0 && !receive(connection); });
      if (watched[0].revents != 0) {
        connections_.push_back({FileDescriptor(accept4(listener.fd(), nullptr, nullptr, SOCK_CLOEXEC)), {}});
        if (connections_.back().socket.get() < 0) failWithErrno("cannot accept a process's records");
      }
      if (watched[1].revents != 0) goOn = child.handleSignal();
    }
    RunEnd end = child.outcome();
    end.chunks = chunks_;
    std::string bytes;
    appendChunk(bytes, 0, end);
    if (!damage_) consume_({RunEnd::kTag, 0, bytes});
    return damage_;
  }

 private:
  struct Connection {
    FileDescriptor socket;
    ChunkReader reader;
  };

  // False once the process has closed its end.
  bool receive(Connection& connection) {
    const bool open = connection.reader.fill(connection.socket.get());
    try {
      while (const std::optional<Chunk> chunk = damage_ ? std::nullopt : connection.reader.next()) {
        ++chunks_;
        consume_(*chunk);
      }
    } catch (const MalformedData& error) {
      damage_ = std::string("the program's records are damaged: ") + error.what();
    }
    if (damage_) connection.reader = {};
    return open;
  }

  std::function<void(const Chunk&)> consume_;
  std::list<Connection> connections_;
  u64 chunks_ = 0;
  std::optional<std::string> damage_;
};

}  // namespace

std::optional<std::string> runAndCollect(const std::vector<std::string>& command,
                                         const std::map<std::string, std::string>& environment,
                                         const std::function<void(const Chunk&)>& consume) {
  OuterChecker outer;
  const Listener listener;
  setenv(environment::kSocket, listener.path().c_str(), 1);
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
  Child child(command);
  const auto share = [&](const Chunk& chunk) {
    outer.forward(chunk);
    consume(chunk);
  };
  return Collector(share).collect(listener, child);
}

}  // namespace npusan
