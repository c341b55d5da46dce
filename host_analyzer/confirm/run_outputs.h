// What each operation of one run read and wrote, and where another run of the program differs from it.
#pragma once

#include <map>
#include <tuple>

#include "host_analyzer/trace/walker.h"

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
  bool beginsHere;                    // its inputs are the same, or nothing that could have fed it differs
  std::vector<FindingBuffer> inputs;  // that differ
  FindingBuffer result;               // the first that differs
};

class RunOutputs {
 public:
  explicit RunOutputs(Stacks& stacks);
  RunOutputs(const RunOutputs&) = delete;
  RunOutputs& operator=(const RunOutputs&) = delete;

  void consume(const Chunk& chunk) { walker_.consume(chunk); }
  bool ran(std::string_view what) const;
  int fatalSignal() const { return walker_.fatalSignal(); }

  // In the order in which they ended here. Operations that `other` lacks are left out.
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
    u32 stream;
    bool download;
    size_t endedBefore;  // how many operations had ended when it began
    std::vector<Sum> inputs;
    std::vector<Sum> outputs;

    const std::vector<Sum>& results() const { return download ? inputs : outputs; }
  };

  class Reader;

  const Operation* closestTo(const Operation& operation) const;
  static std::vector<FindingBuffer> differing(const std::vector<Sum>& sums, const std::vector<Sum>& others);

  std::vector<Operation> operations_;
  std::multimap<OperationKey, size_t> byName_;
  Walker walker_;
};

}  // namespace npusan
