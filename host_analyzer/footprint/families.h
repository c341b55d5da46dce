// A family of instructions that touches memory has a describe(), and a trace() if values pass through it.
#pragma once

#include "host_analyzer/footprint/moves.h"
#include "host_analyzer/footprint/scalar.h"
#include "host_analyzer/footprint/vector.h"
#include "recorder/any_record.h"

namespace npusan {

template <class Family>
concept TouchesMemory = requires(const Family& record, Footprint& footprint) { describe(record, footprint); };

inline void describeAny(const Record& record, Footprint& footprint) {
  std::visit(
      [&]<class Family>(const Family& instruction) {
        if constexpr (TouchesMemory<Family>) describe(instruction, footprint);
      },
      record);
}

inline void traceAny(const Record& record, Flow& flow) {
  std::visit(
      [&](const auto& instruction) {
        if constexpr (requires { trace(instruction, flow); }) trace(instruction, flow);
      },
      record);
}

}  // namespace npusan
