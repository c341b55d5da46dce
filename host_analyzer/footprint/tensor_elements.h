// Where the elements of a framework's tensor lie. They are numbered in row-major order.
#pragma once

#include <vector>

#include "host_analyzer/base/region.h"
#include "recorder/dump/task_messages.h"

namespace npusan {

class TensorElements {
 public:
  // Throws MalformedData.
  explicit TensorElements(const TensorView& view);

  i64 count() const { return count_; }
  i64 rows() const { return count_ / rowLength_; }
  // Their whole span, if they lie in a way that a Region cannot say briefly.
  Region region() const;

  // Calls `visit(first, bytes)` for each stretch of these elements that is dense in memory.
  template <class Visitor>
  void forEachRow(Range elements, Visitor visit) const {
    for (i64 first = elements.begin; first < elements.end;) {
      const i64 end = std::min(elements.end, (first / rowLength_ + 1) * rowLength_);
      const i64 address = addressOf(first);
      visit(first, Range{address, address + (end - first) * elementBytes_});
      first = end;
    }
  }
  // Those that meet `part` of the row which begins with the element `first`.
  Range elementsIn(Range part, i64 first, Range row) const {
    return {first + (part.begin - row.begin) / elementBytes_,
            first + (part.end - row.begin + elementBytes_ - 1) / elementBytes_};
  }

 private:
  i64 addressOf(i64 element) const;

  i64 address_;
  i64 elementBytes_;
  i64 spannedBytes_;
  i64 count_ = 1;
  i64 rowLength_ = 1;
  std::vector<Dim> dims_;  // innermost first, with those joined that continue each other
};

}  // namespace npusan
