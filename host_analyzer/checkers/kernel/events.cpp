#include "host_analyzer/checkers/kernel/events.h"

#include "host_analyzer/footprint/families.h"

namespace npusan {

void ValueFlow::trace(Flow& flow) const {
  if (record_ == nullptr) return;
  flow.chip = footprint_->chip;
  flow.data = footprint_->data;
  traceAny(*record_, flow);
}

}  // namespace npusan
