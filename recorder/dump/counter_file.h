// How often the blocks and branches of a module's device code have run. While a folder is named for it, each
// module maps a file there, which all processes with that module share. A crash thus loses no count.
//
//   | the encoded CounterTable | zeros to a multiple of 8 bytes | a u64 for each counter |
#pragma once

#include <string>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

// `file` is a place in the table's list. A line may have several entries, of which the highest count holds.
struct CountedLine {
  u32 file;
  u32 line;
  u32 counter;
  std::string text;  // only in one of them
  NPUSAN_FIELDS(file, line, counter, text)
};

// Its ways have consecutive counters: true and false, or the cases and then the default.
struct CountedBranch {
  u32 file;
  u32 line;
  u32 column;
  u32 counter;
  u32 ways;
  NPUSAN_FIELDS(file, line, column, counter, ways)
};

struct CountedFunction {
  std::string name;
  std::vector<CountedLine> lines;  // the first is its head, which counts its calls
  std::vector<CountedBranch> branches;
  NPUSAN_FIELDS(name, lines, branches)
};

struct CounterTable {
  u32 counters = 0;
  std::vector<std::string> files;
  std::vector<CountedFunction> functions;
  NPUSAN_FIELDS(counters, files, functions)
};

// Within the temporary folder of a run.
constexpr const char* kCountsFolder = "counts";

namespace environment {
constexpr const char* kCounts = "NPUSAN_COUNTS";  // the folder; empty if nothing is to be counted
}  // namespace environment

}  // namespace npusan

// Of the runtime: how many counters of this process's modules are above 0.
extern "C" [[gnu::visibility("default")]] npusan::u64 __npusan_reached_counters();
