// The walker of dumps. It follows processes, launches and cores, and hands what they hold to readers.
// Replay sets records aside, so it holds the parts itself: RunWalk, OpenLaunches and CoreWalk.
#pragma once

#include <functional>

#include "host_analyzer/trace/readers.h"
#include "host_analyzer/trace/run_walk.h"

namespace npusan {

// The process outlives its reader.
using OpenReader = std::function<std::unique_ptr<ProcessReader>(WalkedProcess&)>;

// What the readers of a dump have not been shown of its run. Each text names the dump.
struct Omissions {
  std::optional<std::string> cut;      // why the dump stops before the run did
  std::optional<std::string> unknown;  // it holds what this version cannot read
  std::optional<std::string> lost;     // records that did not fit the ring
  u64 lostRecords = 0;

  std::vector<std::string> causes() const;
};

class Walker {
 public:
  // `run` says which of several dumps this is.
  Walker(Stacks& stacks, u32 run, OpenReader open);
  ~Walker();

  // Throws MalformedData, after which only finish() may be called.
  void consume(const Chunk& chunk);
  // `damage` says why the chunks stopped early, if they did.
  Omissions finish(const std::string& name, std::optional<std::string> damage);

  // The signal that killed the program, or 0.
  int fatalSignal() const { return run_.end() ? run_.end()->signal : 0; }

 private:
  class Process;

  void retire(u32 number);

  Stacks* stacks_;
  OpenReader open_;
  RunWalk run_;
  std::map<u32, std::unique_ptr<Process>> processes_;  // by number
  std::optional<std::string> firstGap_;
  std::optional<std::string> cutShort_;  // the first program whose records stop early
  bool skippedRecords_ = false;
  u64 lostRecords_ = 0;
};

// Walks a dump as far as it is whole.
Omissions walkDump(const std::string& path, Stacks& stacks, u32 run, OpenReader open);

}  // namespace npusan
