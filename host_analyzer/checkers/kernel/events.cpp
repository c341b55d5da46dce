#include "host_analyzer/checkers/kernel/events.h"

#include "host_analyzer/footprint/families.h"

namespace npusan {

bool ValueFlow::trace(Flow& flow) const {
  if (record_ == nullptr) return false;
  flow.chip = footprint_->chip;
  flow.data = footprint_->data;
  return traceAny(*record_, flow);
}

}  // namespace npusan
