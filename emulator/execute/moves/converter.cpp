// A 64-bit factor holds a float in [31:0], a right shift less one in [35:32], whether to shift in [36],
// an offset in [45:37], and whether 8-bit results are signed in [46].
#include "emulator/execute/moves/converter.h"

#include <algorithm>
#include <cmath>

#include "emulator/execute/moves/numbers.h"
#include "emulator/numbers/numbers.h"

namespace npusan::model {
namespace {

float multiplierOf(Chip chip, u64 word) {
  const u32 dropped = 23 - infoOf(chip).quantFactorMantissaBits;
  return std::bit_cast<float>(static_cast<u32>(word) >> dropped << dropped);
}

i32 shiftedTo16Bits(i32 value, u64 factor) {
  return std::clamp(value >> (bits(factor, 35, 32) + 1), INT16_MIN, INT16_MAX);
}

// The product is rounded to one bit more than the result has, and then the offset is added.
i32 quantised(float value, u32 width, bool isSigned, u64 factor) {
  const i32 range = 1 << width;
  const i32 offset = (static_cast<i32>(bits(factor, 37 + width, 37)) ^ range) - range;
  const float rounded = std::isnan(value) ? 0 : std::rint(std::clamp<float>(value, -range, range - 1));
  const i32 lowest = isSigned ? -range / 2 : 0;
  return std::clamp(static_cast<i32>(rounded) + offset, lowest, lowest + range - 1);
}

}  // namespace

Converter::Converter(Core& core, const Conversion& conversion, Space factorSpace, u64 columns)
    : conversion_(conversion), chip_(core.state.chip) {
  if (conversion.scaling == Scaling::PerColumn) {
    factors_.resize(columns * conversion.factorBytes());
    core.read({factorSpace, conversion.factor}, factors_.data(), factors_.size());
  }
  if (conversion.activation == Activation::LeakyReluPerColumn) {
    slopes_.resize(columns);
    core.read({Space::FB_RELU, conversion.slope}, slopes_.data(), columns * sizeof(u32));
  }
}

void Converter::convert(u8* out, const u8* in, u64 count, u64 column, u64 columnStep) const {
  const u32 from = bitsOf(conversion_.from);
  if (conversion_.to == conversion_.from && conversion_.scaling == Scaling::None &&
      conversion_.activation == Activation::None) {
    std::memcpy(out, in, count * from / 8);
    return;
  }
  if (isFloating(conversion_.to)) return convertToFloating(out, in, count, column, columnStep);
  const u32 to = bitsOf(conversion_.to);
  for (u64 i = 0; i < count; ++i)
    setElement(out, i, to, convert(elementAt(in, i, from), column + i * columnStep));
}

void Converter::convertToFloating(u8* out, const u8* in, u64 count, u64 column, u64 columnStep) const {
  const bool scales = conversion_.scaling != Scaling::None;
  if (conversion_.from == Type::F32 && !scales && conversion_.activation == Activation::None)
    return kernels().narrowFloats(in, count, {conversion_.to}, out);
  const float largest = conversion_.to == Type::F16 && scales ? kLargestHalf : INFINITY;
  const u32 from = bitsOf(conversion_.from);
  std::array<float, 64> values;
  for (u64 first = 0; first < count; first += values.size()) {
    const std::span some(values.data(), std::min(values.size(), count - first));
    for (u64 i = first; float& value : some) {
      value = std::clamp(scaledElement(elementAt(in, i, from), column + i * columnStep), -largest, largest);
      ++i;
    }
    narrow(some, {conversion_.to}, out + first * bytesOf(conversion_.to));
  }
}

u64 Converter::factorOf(u64 column) const {
  if (conversion_.scaling != Scaling::PerColumn) return conversion_.factor;
  const u8* entry = &factors_[column * conversion_.factorBytes()];
  return conversion_.halfFactors ? loadElement<u16>(entry) : loadElement<u64>(entry);
}

// An activation's slope takes the place of the factor.
float Converter::scaled(float value, u64 column) const {
  if (value < 0 && conversion_.activation == Activation::Relu) return 0;
  if (value < 0 && conversion_.activation != Activation::None)
    return value * multiplierOf(chip_, slopes_.empty() ? conversion_.slope : slopes_[column]);
  if (conversion_.scaling == Scaling::None) return value;
  const u64 factor = factorOf(column);
  return value * (conversion_.halfFactors ? valueOf(Type::F16, factor) : multiplierOf(chip_, factor));
}

float Converter::scaledElement(u32 element, u64 column) const {
  if (!isInteger(conversion_.from)) return scaled(valueOf(conversion_.from, element), column);
  const u64 factor = factorOf(column);
  const bool shifts = conversion_.scaling != Scaling::None && !conversion_.halfFactors &&
                      chipHas<&ChipInfo::quantFactorCanShift>(chip_) && bit(factor, 36);
  const auto integer = static_cast<i32>(element);
  return scaled(static_cast<float>(shifts ? shiftedTo16Bits(integer, factor) : integer), column);
}

u32 Converter::convert(u32 element, u64 column) const {
  const Type to = conversion_.to;
  const u64 factor = factorOf(column);
  if (to == Type::S16 || to == Type::S32 || to == Type::U32) {
    auto integer = static_cast<i32>(element);
    if (conversion_.activation != Activation::None && to != Type::U32) integer = std::max(integer, 0);
    return to == Type::S16 ? shiftedTo16Bits(integer, factor) : integer;
  }
  const float value = scaledElement(element, column);
  return isInteger(to) ? quantised(value, bitsOf(to), to == Type::S4 || bit(factor, 46), factor)
                       : elementOf(to, value);
}

}  // namespace npusan::model
