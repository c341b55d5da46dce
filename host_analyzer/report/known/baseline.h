// The findings of earlier JSON reports, which are not new.
#pragma once

#include "host_analyzer/report/known/matching.h"

namespace npusan {

class Baseline {
 public:
  // Throws InputError.
  void add(const std::string& file, std::string_view text);

  // For each of the verdict's findings.
  std::vector<bool> covers(const Verdict& verdict) const;

 private:
  std::vector<KnownFault> faults_;
};

}  // namespace npusan
