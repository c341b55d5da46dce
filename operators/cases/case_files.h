// Files of cases: npusan's own JSON, and the JSON and CSV that the vendor's test tools read.
#pragma once

#include "operators/cases/statement.h"

namespace npusan::op {

// It is read once for all operators, and so may be a pipe.
struct CaseFile {
  // Throws UsageError if it cannot be read, or is too large.
  CaseFile(const fs::path& path);

  std::string name;
  std::string bytes;
};

// Throws UsageError if the file is none of those. A vendor's case whose tensors do not line up with the
// definition comes with no inputs.
std::vector<CaseText> readCaseFile(const CaseFile& file, const Signature& signature);

}  // namespace npusan::op
