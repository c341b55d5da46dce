#include "host_analyzer/footprint/families.h"

namespace npusan {

void describeAny(const Record& record, Footprint& footprint) {
  std::visit(
      [&]<class Family>(const Family& instruction) {
        static_assert(statesItsFootprint<Family>(FamiliesWithoutFootprint{}));
        if constexpr (TouchesMemory<Family>) describe(instruction, footprint);
      },
      record);
}

bool traceAny(const Record& record, Flow& flow) {
  return std::visit(
      [&](const auto& instruction) {
        constexpr bool kTraces = requires { trace(instruction, flow); };
        if constexpr (kTraces) trace(instruction, flow);
        return kTraces;
      },
      record);
}

}  // namespace npusan
