#pragma once

#include "operators/cases/statement.h"

namespace npusan::op {

// The vendor's ttk files: a row for each case, with Python literals in the order of the definition.
std::vector<CaseText> readCsvCases(const std::string& file, StringRef text, const Signature& signature);

}  // namespace npusan::op
