// Findings that a team has decided to live with. One entry a line, of shell patterns:
//
//   race kernel=add_* file="third party/*" function=CopyIn   # why
//
// An entry with identity= covers only one finding: that fault, and nothing worse.
#pragma once

#include <array>

#include "host_analyzer/base/source_tree.h"
#include "host_analyzer/report/known/matching.h"

namespace npusan {

class Suppressions {
 public:
  // Throws InputError.
  void add(const std::string& file, std::string_view text);

  // For each of the verdict's findings.
  std::vector<bool> covers(const Verdict& verdict, const SourceTree& sources);
  // A warning for each entry that has covered nothing.
  std::vector<std::string> unused() const;

 private:
  struct Entry {
    std::string origin;  // file and line
    std::string kind;
    std::map<std::string, std::string> patterns;  // by field
    bool used = false;

    bool matches(const Finding& finding, const Stacks& stacks, const SourceTree& sources) const;
    // The one name that the field's pattern matches, or empty if there are more.
    std::string onlyName(const std::string& field) const;
  };

  void keep(Entry entry, const std::optional<Identity>& identity);
  std::vector<size_t> candidatesFor(const Finding& finding, const Stacks& stacks,
                                    const SourceTree& sources) const;

  std::vector<Entry> entries_;
  // Entries without an identity, by the only kernel, function and file name that they match.
  std::map<std::array<std::string, 3>, std::vector<size_t>> byNames_;
  std::vector<KnownFault> faults_;
  std::vector<size_t> entryOfFault_;
};

}  // namespace npusan
