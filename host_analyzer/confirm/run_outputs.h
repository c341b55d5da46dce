// What each operation of one run read and wrote, and where another run of the program differs from it.
#pragma once

#include <map>
#include <tuple>

#include "host_analyzer/findings/finding.h"
#include "host_analyzer/trace/program.h"

namespace npusan {

// Names a launch, collective or copy in every run. Each process of a program may have one of that name.
struct OperationKey {
  std::string what;  // the kernel or the call
  StackId stack;
  u64 turn;  // among those of its stream with the same stack

  auto operator<=>(const OperationKey&) const = default;
};

// An operation whose results differ.
struct Change {
  OperationKey operation;
  bool download;                      // its results are the bytes that it gives the host
  bool beginsHere;                    // its inputs are the same, or nothing before it differs
  std::vector<FindingBuffer> inputs;  // that differ
  FindingBuffer result;               // the first that differs
};

class RunOutputs {
 public:
  explicit RunOutputs(Stacks& stacks) : stacks_(&stacks) {}

  void consume(const Chunk& chunk);
  bool ran(std::string_view what) const;
  int fatalSignal() const { return fatalSignal_; }

  // In the order in which they ran here. Operations that `other` lacks are left out.
  std::vector<Change> changesFrom(const RunOutputs& other) const;

 private:
  // Addresses may differ between runs, so only the bytes count.
  struct Sum {
    FindingBuffer buffer;
    u64 bytes;
    u32 crc;

    bool operator==(const Sum& other) const { return bytes == other.bytes && crc == other.crc; }
  };

  struct Operation {
    OperationKey name;
    u32 process;
    bool download;
    std::vector<Sum> inputs;
    std::vector<Sum> outputs;

    const std::vector<Sum>& results() const { return download ? inputs : outputs; }
  };

  struct Process {
    Program program;
    std::map<u64, FindingBuffer> allocations;
    std::map<u32, Operation> running;  // by stream
    std::map<std::pair<u32, StackId>, u64> turns;
  };

  static void begin(Process& process, u32 stream, std::string_view what, const HostStack& calls,
                    bool download);
  void end(u32 id, Process& process, const Checksums& checksums);
  static std::vector<FindingBuffer> differing(const std::vector<Sum>& sums, const std::vector<Sum>& others);

  Stacks* stacks_;
  std::map<u32, Process> processes_;
  std::vector<Operation> operations_;
  std::multimap<OperationKey, size_t> byName_;
  int fatalSignal_ = 0;
};

}  // namespace npusan
