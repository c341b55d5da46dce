// The kinds of computation on registers. Each works out all lanes, whatever the mask says of its result.
#pragma once

#include <array>
#include <cmath>

#include "emulator/numbers/numbers.h"
#include "plugin/decode/register_flows.h"

namespace npusan::model {

using RegisterBytes = std::array<u8, kCells>;

// They start as zeros.
struct Results {
  RegisterBytes first;
  RegisterBytes second;
};

// NaN wins, and 0 is above -0.
inline float larger(float a, float b) {
  return a > b || std::isnan(a) || (a == b && !std::signbit(a)) ? a : b;
}
inline float smaller(float a, float b) { return -larger(-a, -b); }

// `control` is the register CTRL. Of the floating types, only half saturates in arithmetic.
inline NumberFormat arithmeticFormat(Type type, u64 control) {
  return {.type = type,
          .saturate = isFloating(type) ? type == Type::F16 && ctrl::saturatesGlobally(control) &&
                                             ctrl::saturatesHalves(control)
                                       : ctrl::saturatesIntegers(control)};
}

void computeLanes(const RegisterCompute& in, u64 control, Results& results);
void convertLanes(const RegisterCompute& in, u64 control, RegisterBytes& result);
void reduceLanes(const RegisterCompute& in, u64 control, RegisterBytes& result);

}  // namespace npusan::model
