// The launches and collectives in one of npusan's own dumps, with their checksums.
#pragma once

#include <optional>

#include "host_analyzer/compare/base/runs.h"
#include "recorder/dump/messages.h"

namespace npusan::compare {

struct LoggedBuffer {
  BufferChecksum sum;
  Role role;
  StackId allocatedAt;
};

struct LoggedOperation {
  std::string name;
  u32 device;
  u32 stream;
  StackId stack;
  std::optional<u64> launch;  // as `npusan print` counts them
  std::vector<Exchange> exchanges;
  std::optional<std::vector<LoggedBuffer>> buffers;  // none if it did not end
};

struct ProcessLog {
  std::string file;
  std::string program;
  std::map<u32, u32> ranks;  // by device, in the first communicator that it joined
  std::vector<LoggedOperation> operations;
};

struct DumpLog {
  std::vector<ProcessLog> processes;  // that ran any operation
  bool whole = true;
  std::vector<Fact> facts;
};

// Adds to `survey` whatever prevents or limits a comparison.
DumpLog readDumpLog(const std::string& file, Stacks& stacks, Survey& survey);

}  // namespace npusan::compare
