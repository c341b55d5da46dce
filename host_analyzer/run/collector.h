// The socket to which the processes of a run send their chunks.
#pragma once

#include <chrono>
#include <functional>
#include <list>

#include "host_analyzer/base/files.h"

namespace npusan {

class Collector {
 public:
  Collector(std::string socketPath, std::function<void(const Chunk&)> consume);
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  ~Collector() { unlink(path_.c_str()); }

  // Takes in what has arrived, first waiting until something does, `other` is readable or `patience`
  // runs out. False if nothing has.
  bool receive(int other, std::chrono::milliseconds patience);

  bool connected() const { return !connections_.empty(); }
  u64 chunks() const { return chunks_; }
  // Of a stream whose rest was ignored.
  const std::optional<std::string>& damage() const { return damage_; }

 private:
  struct Connection {
    FileDescriptor socket;
    ChunkReader reader;
    bool begun = false;
    bool damaged = false;
  };

  // False once the process has closed its end.
  bool readFrom(Connection& connection);
  std::optional<Chunk> nextOf(Connection& connection);
  void deliver(const Chunk& chunk);
  void forwardToOuterChecker(std::string_view bytes);

  std::string path_;
  std::function<void(const Chunk&)> consume_;
  FileDescriptor listener_;
  std::list<Connection> connections_;
  FileDescriptor outer_;
  u64 chunks_ = 0;
  std::optional<std::string> damage_;
};

}  // namespace npusan
