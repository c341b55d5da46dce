#include "host_analyzer/run/collector.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "recorder/dump/messages.h"

namespace npusan {
namespace {

// `attach` is bind or connect. On failure the descriptor is -1.
FileDescriptor socketAt(std::string_view path, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  FileDescriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (attach(made.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return FileDescriptor();
  return made;
}

// Stands for a process that ended with all its chunks unsent. The replay finds that it has no end.
std::string beginningOfPeer(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
  std::string bytes;
  appendChunk(bytes, 0, ProcessBegin{"process " + std::to_string(peer.pid)});
  return bytes;
}

}  // namespace

Collector::Collector(std::string socketPath, std::function<void(const Chunk&)> consume)
    : path_(std::move(socketPath)), consume_(std::move(consume)), listener_(socketAt(path_, bind)) {
  if (listener_.get() < 0 || listen(listener_.get(), SOMAXCONN) != 0)
    failWithErrno("cannot listen at " + path_);
}

bool Collector::receive(int other, std::chrono::milliseconds patience) {
  std::vector<pollfd> watched = {{listener_.get(), POLLIN, 0}, {other, POLLIN, 0}};
  for (const Connection& connection : connections_) watched.push_back({connection.socket.get(), POLLIN, 0});
  const int events = TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), patience.count()));
  if (events < 0) failWithErrno("cannot wait for the program's records");
  auto ready = watched.begin() + 2;
  connections_.remove_if(
      [&](Connection& connection) { return (ready++)->revents != 0 && !readFrom(connection); });
  if (watched[0].revents != 0) {
    connections_.push_back({FileDescriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC))});
    if (connections_.back().socket.get() < 0) failWithErrno("cannot accept a process's records");
  }
  return events > (watched[1].revents != 0 ? 1 : 0);
}

bool Collector::readFrom(Connection& connection) {
  const bool open = connection.reader.fill(connection.socket.get());
  while (const std::optional<Chunk> chunk = nextOf(connection)) {
    connection.begun = true;
    deliver(*chunk);
  }
  if (!open && !connection.begun) deliver({ProcessBegin::kTag, 0, beginningOfPeer(connection.socket.get())});
  return open;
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

void Collector::deliver(const Chunk& chunk) {
  forwardToOuterChecker(chunk.bytes);
  ++chunks_;
  consume_(chunk);
}

// As in `npusan run -- ctest` when the tests use npusan too: without a copy of the records it would
// conclude that no kernel ran. If it has gone, this checker's own verdict still stands.
void Collector::forwardToOuterChecker(std::string_view bytes) {
  if (const char* path = chunks_ == 0 ? std::getenv(environment::kSocket) : nullptr)
    outer_ = socketAt(path, connect);
  while (!bytes.empty() && outer_.get() >= 0) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(outer_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) outer_ = FileDescriptor();
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

}  // namespace npusan
