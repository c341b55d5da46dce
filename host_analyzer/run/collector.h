// The sockets to which the processes of a run send their chunks. See recorder/dump/checker_link.h.
#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <map>

#include "host_analyzer/base/files.h"
#include "recorder/dump/messages.h"

namespace npusan {

// A test runner may ask what a test has met. It connects to the socket "tests" beside that of the records,
// sends the test's name, closes its side, and reads the answer. All records sent before then have been
// consumed.
using TestAnswerer = std::function<std::string(std::string_view test)>;
std::string questionsBeside(const std::string& records);

class Collector {
 public:
  // `settings` are told to the processes that come by the door.
  Collector(std::string socketPath, const std::map<std::string, std::string>& settings,
            std::function<void(const Chunk&)> consume, TestAnswerer answer);
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  ~Collector();

  // Takes in what has arrived, first waiting until something does, `other` is readable or `patience`
  // runs out. False if nothing has.
  bool receive(int other, std::chrono::milliseconds patience);

  // Puts it among the chunks, so that a dump has it too.
  void noteGap(std::string_view cause, RunStop stop = RunStop::none);

  // At the end of the run: a gap for each test runner that has died inside a test.
  void noteUnfinishedTests();

  bool connected() const { return !connections_.empty(); }
  u64 chunks() const { return chunks_; }
  // Of a stream whose rest was ignored.
  const std::optional<std::string>& damage() const { return damage_; }

 private:
  struct Connection {
    FileDescriptor socket;
    bool mayStaySilent;  // it may have come to the door only for the settings
    ChunkReader reader;
    u64 bytesRead = 0;
    bool begun = false;
    bool damaged = false;
    std::optional<std::string> unfinished;  // of an inner run: the gap that it leaves if no RunEnd comes
  };

  void admit(const FileDescriptor& listener);
  // False once the process has closed its end.
  bool readFrom(Connection& connection);
  bool catchUpWith(Connection& connection);
  void answerQuestion();
  std::optional<Chunk> nextOf(Connection& connection);
  void deliver(const Chunk& chunk);

  std::string path_;
  std::string settings_;
  std::function<void(const Chunk&)> consume_;
  TestAnswerer answer_;
  FileDescriptor listener_;
  FileDescriptor door_;
  FileDescriptor questions_;  // if there is an answerer
  std::list<Connection> connections_;
  u64 chunks_ = 0;
  std::optional<std::string> damage_;
};

}  // namespace npusan
