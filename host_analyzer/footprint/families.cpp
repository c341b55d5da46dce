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

void traceAny(const Record& record, Flow& flow) {
  std::visit(
      [&](const auto& instruction) {
        if constexpr (requires { trace(instruction, flow); }) trace(instruction, flow);
      },
      record);
}

}  // namespace npusan
