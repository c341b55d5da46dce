// How often each line, branch and function of the user's device code has run, summed over processes, kinds
// of core and instances of templates.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

struct FileCoverage {
  struct Line {
    u64 count = 0;
    std::string text;
    // By column, and then in their order in a macro. Each has a count for each way.
    std::map<std::pair<u32, u32>, std::vector<u64>> branches;
  };
  struct Share {
    u64 reached = 0;
    u64 all = 0;

    void add(u64 count) { reached += count > 0 ? 1 : 0, ++all; }
  };
  struct Shares {
    Share lines;
    Share branches;
    Share functions;
  };

  void addTo(Shares& shares) const;

  std::map<u32, Line> lines;
  std::map<std::pair<u32, std::string>, u64> calls;  // by a function's line and name
};

using Coverage = std::map<std::string, FileCoverage>;  // by absolute path

// Of the counter files in and below a folder. Throws MalformedData.
Coverage readCoverage(const std::string& folder);

}  // namespace npusan
