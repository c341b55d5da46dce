// Casts, scales and activations on the way into and out of L0C.
#pragma once

#include "emulator/memory/core.h"
#include "recorder/records/cube.h"

namespace npusan::model {

class Converter {
 public:
  // Reads what tables the conversion has, for this many columns. That of factors is in `factorSpace`.
  Converter(Core& core, const Conversion& conversion, Space factorSpace, u64 columns);

  // Element i belongs to column `column + i * columnStep`.
  void convert(u8* out, const u8* in, u64 count, u64 column = 0, u64 columnStep = 1) const;

 private:
  void convertToFloating(u8* out, const u8* in, u64 count, u64 column, u64 columnStep) const;
  // To any other type.
  u32 convert(u32 element, u64 column) const;
  float scaledElement(u32 element, u64 column) const;
  u64 factorOf(u64 column) const;
  float scaled(float value, u64 column) const;

  Conversion conversion_;
  Chip chip_;
  std::vector<u8> factors_;
  std::vector<u32> slopes_;
};

}  // namespace npusan::model
