// Checks that need no history: operands, alignment, bounds and lifetimes.
#pragma once

#include "host_analyzer/checkers/scene.h"

namespace npusan {

class BoundsChecker {
 public:
  explicit BoundsChecker(const Scene& scene) : scene_(&scene) {}

  void reportOperands(const Actor& actor, const Footprint& footprint) const;

  // Whether neither of the checks below has anything to report.
  static bool isSound(const Operand& operand, const Region& region, const Buffer* buffer) {
    return isInside(region, buffer) && isAligned(operand);
  }

  // Each returns false after a finding.
  // `buffer` is null if the access is near no allocation, or the core has no such buffer.
  bool checkBounds(const Actor& actor, const Operand& operand, const Region& region,
                   const Buffer* buffer) const {
    if (isInside(region, buffer)) return true;
    reportBounds(actor, operand, region, buffer);
    return false;
  }

  void checkAlignment(const Actor& actor, const Operand& operand) const {
    if (!isAligned(operand)) reportAlignment(actor, operand);
  }

 private:
  static bool isInside(const Region& region, const Buffer* buffer) {
    return buffer != nullptr && !buffer->freed && buffer->bounds.contains(region.span());
  }
  static bool isAligned(const Operand& operand) {
    return (operand.start.offset & (operand.alignment - 1)) == 0;
  }

  void reportBounds(const Actor& actor, const Operand& operand, const Region& region,
                    const Buffer* buffer) const;
  void reportAlignment(const Actor& actor, const Operand& operand) const;

  const Scene* scene_;
};

// The bytes beyond whichever end of `bounds` the span passes, and a phrase for them.
std::pair<Range, std::string> excessOf(Range span, Range bounds, std::string_view object);

// An access by `site` that is not wholly inside a live buffer.
Finding describeStray(FindingSite site, Mode mode, Space space, const Region& region, const Buffer* buffer);
FindingKey keyOfStray(StackId stack, const Buffer* buffer);

}  // namespace npusan
