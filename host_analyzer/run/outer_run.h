// The run around this one, as in `npusan run -- ctest` when the tests use npusan too. It gets a copy of the
// records, and every reason why this run is incomplete, so that no script between the two can hide either.
#pragma once

#include <set>

#include "host_analyzer/base/files.h"
#include "recorder/dump/messages.h"

namespace npusan {

// The stream opens with the RunGap that holds if it breaks off, and closes with a RunEnd. If there is no
// outer run, or it has gone, nothing is sent, and this run's own verdict still stands.
class OuterRun {
 public:
  explicit OuterRun(const std::string& program, bool ignored = false);

  bool exists() const { return socket_.get() >= 0; }
  void forward(const Chunk& chunk);
  void finish(const std::vector<std::string>& gaps);

 private:
  void sendGap(u32 process, std::string_view cause, RunStop stop = RunStop::none);
  void sendBytes(std::string_view bytes);

  std::string prefix_;
  FileDescriptor socket_;
  std::set<u32> running_;  // processes
  RunStop stop_ = RunStop::none;
  std::string stopCause_;
};

}  // namespace npusan
