// What `npusan op` asks of the program npusan-op, and what that reports. Each travels as a file.
#pragma once

#include <string>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

constexpr const char* kOperatorRequestFile = "request";
constexpr const char* kOperatorResultFile = "result";

struct OperatorRequest {
  std::string folder;
  std::string type;  // empty for every operator of the project
  std::string soc;
  // Each is NAME=TEXT.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> attributes;
  std::vector<std::string> sizes;
  std::vector<std::string> caseFiles;
  std::vector<std::string> macros;
  std::vector<std::string> checkOptions;  // of `npusan run`, as far as they change what is found
  bool sweep = false;
  u64 budgetMilliseconds = 60'000;
  u64 seed = 1;
  u32 shard = 1;
  u32 shards = 1;
  u32 jobs = 0;  // 0 for one on each core
  u32 mostBuilds = 16;
  i64 progressMilliseconds = -1;  // negative for the default
  bool debug = false;
  u32 caseSeconds = 0;  // 0 for the default
  NPUSAN_FIELDS(folder, type, soc, inputs, outputs, attributes, sizes, caseFiles, macros, checkOptions, sweep,
                budgetMilliseconds, seed, shard, shards, jobs, mostBuilds, progressMilliseconds, debug,
                caseSeconds)
};

// The smallest case that shows a finding.
struct Witness {
  std::string fingerprint;
  std::string shapes;
  std::string command;
  std::string assumption;
  bool doubtful = false;  // the case may be one that the operator is never given
  NPUSAN_FIELDS(fingerprint, shapes, command, assumption, doubtful)
};

struct SourcePlace {
  std::string file;
  std::string function;
  u32 line = 0;
  u32 column = 0;
  std::string text;
  NPUSAN_FIELDS(file, function, line, column, text)
};

struct TilingFault {
  std::string type;
  std::string message;
  std::vector<SourcePlace> stack;  // innermost first
  u64 count = 0;
  Witness witness;
  NPUSAN_FIELDS(type, message, stack, count, witness)
};

struct MissedLines {
  std::string file;
  std::vector<u32> lines;
  NPUSAN_FIELDS(file, lines)
};

struct OperatorReach {
  std::string type;
  u64 tilings = 0;
  u64 cases = 0;  // whose kernel ran
  u32 typeRows = 0;
  u32 typeRowsRun = 0;
  std::vector<u64> keysRun;
  std::vector<u64> keysMissed;
  u64 lines = 0;  // of the kernels that were built
  std::vector<MissedLines> linesMissed;
  NPUSAN_FIELDS(type, tilings, cases, typeRows, typeRowsRun, keysRun, keysMissed, lines, linesMissed)
};

struct OperatorResult {
  std::string error;                 // if there is one, the rest is empty
  std::vector<std::string> command;  // launches the witnesses again, smallest first; may be empty
  std::vector<Witness> witnesses;
  std::vector<TilingFault> faults;
  std::vector<OperatorReach> operators;
  std::vector<std::string> gaps;
  std::vector<std::string> remarks;
  std::vector<std::string> kernels;
  u64 records = 0;
  u64 launches = 0;
  NPUSAN_FIELDS(error, command, witnesses, faults, operators, gaps, remarks, kernels, records, launches)
};

}  // namespace npusan
