#include "host_analyzer/findings/coverage.h"

#include <cstring>
#include <filesystem>

#include "host_analyzer/base/files.h"
#include "recorder/dump/counter_file.h"
#include "recorder/dump/wire.h"

namespace npusan {
namespace {

class CounterFile {
 public:
  explicit CounterFile(std::string_view bytes) {
    FieldReader(bytes).read(table_);
    if (table_.counters > bytes.size() / sizeof(u64)) throw MalformedData("a file of counters is cut short");
    counts_ = bytes.substr(bytes.size() - table_.counters * sizeof(u64));
  }

  void addTo(Coverage& coverage) const {
    for (const CountedFunction& function : table_.functions) {
      if (function.lines.empty()) throw MalformedData("a counted function has no line");
      const CountedLine& head = function.lines.front();
      fileIn(coverage, head.file).calls[{head.line, function.name}] += count(head.counter);
      addLines(function, coverage);
      addBranches(function, coverage);
    }
  }

 private:
  u64 count(u64 counter) const {
    if (counter >= table_.counters) throw MalformedData("a counter is missing");
    u64 value = 0;
    std::memcpy(&value, &counts_[counter * sizeof value], sizeof value);
    return value;
  }

  FileCoverage& fileIn(Coverage& coverage, u32 file) const {
    if (file >= table_.files.size()) throw MalformedData("a counted file is missing");
    return coverage[table_.files[file]];
  }

  void addLines(const CountedFunction& function, Coverage& coverage) const {
    std::map<FileCoverage::Line*, u64> highest;
    for (const CountedLine& entry : function.lines) {
      FileCoverage::Line& line = fileIn(coverage, entry.file).lines[entry.line];
      if (line.text.empty()) line.text = entry.text;
      highest[&line] = std::max(highest[&line], count(entry.counter));
    }
    for (const auto& [line, times] : highest) line->count += times;
  }

  void addBranches(const CountedFunction& function, Coverage& coverage) const {
    std::map<std::tuple<u32, u32, u32>, u32> earlier;
    for (const CountedBranch& branch : function.branches) {
      const u32 turn = earlier[{branch.file, branch.line, branch.column}]++;
      std::vector<u64>& ways =
          fileIn(coverage, branch.file).lines[branch.line].branches[{branch.column, turn}];
      for (u64 way = 0; way < branch.ways; ++way) {
        if (way == ways.size()) ways.push_back(0);
        ways[way] += count(branch.counter + way);
      }
    }
  }

  CounterTable table_;
  std::string_view counts_;
};

}  // namespace

void FileCoverage::addTo(Shares& shares) const {
  for (const auto& [function, count] : calls) shares.functions.add(count);
  for (const auto& [number, line] : lines) {
    shares.lines.add(line.count);
    for (const auto& [place, ways] : line.branches) {
      for (const u64 count : ways) shares.branches.add(count);
    }
  }
}

Coverage readCoverage(const std::string& folder) {
  Coverage coverage;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    // An empty one is of a process that was killed as it started, or has reported a full disk.
    if (entry.is_regular_file() && entry.file_size() > 0) CounterFile(readFile(entry.path())).addTo(coverage);
  }
  return coverage;
}

}  // namespace npusan
