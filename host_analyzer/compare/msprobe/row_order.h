// Only the order of a table's rows says which operation ran first, so a sorted table cannot be used.
#pragma once

#include "host_analyzer/compare/msprobe/names.h"

namespace npusan::compare::msprobe {

class RowOrder {
 public:
  // Throws Refusal if no run could have had this operation after those before it.
  void begin(std::string_view operation, u64 row);

 private:
  CallSet seen_;
};

}  // namespace npusan::compare::msprobe
