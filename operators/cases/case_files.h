// Files of cases: npusan's own JSON, and the JSON and CSV that the vendor's test tools read.
#pragma once

#include "operators/cases/statement.h"

namespace npusan::op {

// Throws UsageError if the file is none of those. A vendor's case whose tensors do not line up with the
// definition comes with no inputs.
std::vector<CaseText> readCaseFile(const std::string& file, const Signature& signature);

}  // namespace npusan::op
