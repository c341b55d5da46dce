#include "host_analyzer/compare/msprobe/row_order.h"

#include <fmt/format.h>

#include "host_analyzer/compare/base/runs.h"

namespace npusan::compare::msprobe {

void RowOrder::begin(std::string_view operation, u64 row) {
  const auto refuseIf = [&](bool misplaced, std::string_view why) {
    if (!misplaced) return;
    throw Refusal(fmt::format("its rows are not in the order in which the operations ran: {} in row {} {}",
                              operation, row, why),
                  "use the table as msprobe wrote it, without sorting");
  };
  const OperationName name(operation);
  refuseIf(seen_.contains(name), "also has earlier rows");
  seen_.insert(name);
  // A module may call itself, and then its later call ends first.
  if (name.direction != "forward" || name.isModule()) return;
  OperationName backward = name;
  backward.direction = "backward";
  OperationName next = name;
  ++next.call;
  refuseIf(seen_.contains(backward), "follows its own backward call");
  refuseIf(seen_.contains(next), "follows the next call of the same API");
}

}  // namespace npusan::compare::msprobe
