// Rounding to the floating-point formats of 8 and 4 bits.
#pragma once

#include "recorder/records/lanewise.h"

namespace npusan::model {

struct SmallFloatRules {
  Rounding rounding = Rounding::NearestEven;
  bool saturates = true;  // the 4-bit formats always do
  bool keepsNan = true;   // where it saturates
  // HiFloat8's hybrid rounding takes its threshold from the last bits of a value of this type.
  Type hybridFrom = Type::Void;
};

u32 smallFloatOf(Type type, float value, const SmallFloatRules& rules);

}  // namespace npusan::model
