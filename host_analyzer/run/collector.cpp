#include "host_analyzer/run/collector.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "recorder/dump/checker_link.h"
#include "recorder/dump/test_notice.h"

namespace npusan {
namespace {

// For watching the processes, and for the reports.
constexpr int kSpareDescriptors = 6;

FileDescriptor listenAt(const sockaddr_un& address, const std::string& name) {
  FileDescriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(made.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(made.get(), SOMAXCONN) != 0)
    failWithErrno("cannot listen at " + name);
  return made;
}

ucred peerOf(const FileDescriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer;
}

// Every user of the machine can reach the door.
bool belongsToRun(const ucred& peer) {
  return peer.uid == geteuid() || std::ranges::count(ancestorsOf(peer.pid), getpid()) > 0;
}

// A process that is killed before it has read the settings resets the connection.
size_t fillFrom(ChunkReader& reader, const FileDescriptor& socket) {
  try {
    return reader.fill(socket.get());
  } catch (const std::system_error&) {
    return 0;
  }
}

}  // namespace

std::string questionsBeside(const std::string& records) {
  return std::filesystem::path(records).replace_filename("tests");
}

Collector::Collector(std::string socketPath, const std::map<std::string, std::string>& settings,
                     std::function<void(const Chunk&)> consume, TestAnswerer answer)
    : path_(std::move(socketPath)),
      consume_(std::move(consume)),
      answer_(std::move(answer)),
      listener_(listenAt(socketAddress(path_), path_)),
      door_(listenAt(doorOf(getpid()), "an abstract socket")) {
  for (const auto& [name, value] : settings) settings_ += fmt::format("{}={}{}", name, value, '\0');
  if (answer_) questions_ = listenAt(socketAddress(questionsBeside(path_)), questionsBeside(path_));
}

Collector::~Collector() {
  unlink(path_.c_str());
  unlink(questionsBeside(path_).c_str());
}

bool Collector::receive(int other, std::chrono::milliseconds patience) {
  std::vector<pollfd> watched = {{other, POLLIN, 0},
                                 {listener_.get(), POLLIN, 0},
                                 {door_.get(), POLLIN, 0},
                                 {questions_.get(), POLLIN, 0}};
  for (const Connection& connection : connections_) watched.push_back({connection.socket.get(), POLLIN, 0});
  const int events = TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), patience.count()));
  if (events < 0) failWithErrno("cannot wait for the program's records");
  auto ready = watched.begin() + 4;
  connections_.remove_if(
      [&](Connection& connection) { return (ready++)->revents != 0 && !readFrom(connection); });
  if (watched[1].revents != 0) admit(listener_);
  if (watched[2].revents != 0) admit(door_);
  // A process that the test has started comes first.
  if (watched[3].revents != 0 && watched[1].revents == 0 && watched[2].revents == 0) answerQuestion();
  return events > (watched[0].revents != 0 ? 1 : 0);
}

void Collector::admit(const FileDescriptor& listener) {
  FileDescriptor socket(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (socket.get() < 0) failWithErrno("cannot accept a process's records");
  const bool byDoor = &listener == &door_;
  if (byDoor && !belongsToRun(peerOf(socket))) return;
  if (const long limit = sysconf(_SC_OPEN_MAX); socket.get() + kSpareDescriptors >= limit) {
    noteGap(fmt::format(
        "some processes were turned away, as npusan may open only {} files; raise `ulimit -n`, or "
        "run fewer at once",
        limit));
    return;
  }
  if (byDoor) {
    send(socket.get(), settings_.data(), settings_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    shutdown(socket.get(), SHUT_WR);
  }
  connections_.push_back({std::move(socket), byDoor});
}

bool Collector::readFrom(Connection& connection) {
  const size_t got = fillFrom(connection.reader, connection.socket);
  connection.bytesRead += got;
  while (const std::optional<Chunk> chunk = nextOf(connection)) {
    if (!std::exchange(connection.begun, true) && chunk->tag == RunGap::kTag) {
      connection.unfinished = std::get<RunGap>(*decodeMessage(*chunk)).cause;
    } else if (connection.unfinished && chunk->tag == RunEnd::kTag) {
      connection.unfinished.reset();
    } else {
      deliver(*chunk);
    }
  }
  if (got > 0) return true;
  if (connection.unfinished) noteGap(*connection.unfinished);
  if (!connection.begun && (!connection.mayStaySilent || connection.reader.insideChunk()))
    noteGap(fmt::format("the records of process {} stop before its end", peerOf(connection.socket).pid));
  return false;
}

// Only with what has arrived by now, as other tests go on sending. False once the process has closed its end.
bool Collector::catchUpWith(Connection& connection) {
  int waiting = 0;
  ioctl(connection.socket.get(), FIONREAD, &waiting);
  for (const u64 end = connection.bytesRead + waiting; connection.bytesRead < end;) {
    if (!readFrom(connection)) return false;
  }
  return true;
}

void Collector::answerQuestion() {
  const FileDescriptor socket(accept4(questions_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  // The asker may have been stopped.
  constexpr timeval kPatience{.tv_sec = 2};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket.get(), SOL_SOCKET, option, &kPatience, sizeof kPatience);
  std::string test;
  char block[BUFSIZ];
  for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(read(socket.get(), block, sizeof block))) > 0;)
    test.append(block, got);
  connections_.remove_if([this](Connection& connection) { return !catchUpWith(connection); });
  const std::string answer = answer_(test);
  send(socket.get(), answer.data(), answer.size(), MSG_NOSIGNAL);
}

// After damage the rest is read and dropped, so that the process can go on.
std::optional<Chunk> Collector::nextOf(Connection& connection) {
  try {
    if (!connection.damaged) return connection.reader.next();
  } catch (const MalformedData& error) {
    connection.damaged = true;
    damage_ = error.what();
  }
  connection.reader = {};
  return std::nullopt;
}

void Collector::noteGap(std::string_view cause, RunStop stop) {
  std::string bytes;
  appendChunk(bytes, 0, RunGap{cause, stop});
  deliver({RunGap::kTag, 0, bytes});
}

void Collector::noteUnfinishedTests() {
  namespace fs = std::filesystem;
  std::set<std::string> tests;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::path(path_).parent_path(), gone)) {
    if (!entry.path().filename().native().starts_with(kNoticePrefix)) continue;
    const std::string notice = readHead(entry.path(), kNoticeBytes);
    tests.insert(notice.substr(0, notice.find('\0')));
    fs::remove(entry.path(), gone);  // a second run has the same folder
  }
  tests.erase("");
  for (const std::string& test : tests) noteGap("the test runner ended in the middle of " + test);
}

void Collector::deliver(const Chunk& chunk) {
  ++chunks_;
  consume_(chunk);
}

}  // namespace npusan
