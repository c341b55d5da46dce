// Findings that a team has decided to live with. One entry a line, of shell patterns:
//
//   race kernel=add_* file="third party/*" function=CopyIn   # why
#pragma once

#include "host_analyzer/base/source_tree.h"
#include "host_analyzer/findings/verdict.h"

namespace npusan {

class Suppressions {
 public:
  // Throws InputError.
  void add(const std::string& file, std::string_view text);

  bool covers(const Finding& finding, const Stacks& stacks, const SourceTree& sources);
  // A warning for each entry that has covered nothing.
  std::vector<std::string> unused() const;

 private:
  struct Entry {
    std::string origin;  // file and line
    std::string kind;
    std::map<std::string, std::string> patterns;  // by field
    bool used = false;
  };

  std::vector<Entry> entries_;
};

}  // namespace npusan
