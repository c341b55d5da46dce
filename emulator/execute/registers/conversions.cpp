// Conversions, and the instructions that end or begin with one.
#include <algorithm>

#include "emulator/execute/moves/numbers.h"
#include "emulator/execute/moves/small_floats.h"
#include "emulator/execute/registers/results.h"

namespace npusan::model {
namespace {

constexpr bool isSmallFloat(Type type) { return type >= Type::F8E4M3 && type <= Type::F4E1M2; }
constexpr bool isAnyFloat(Type type) { return isFloating(type) || isSmallFloat(type); }

bool conversionSaturates(const How& how, u64 control) {
  const bool toFloat = isAnyFloat(how.to());
  // These have no other mode.
  if (!isAnyFloat(how.from()) && (toFloat || bitsOf(how.to()) > bitsOf(how.from()))) return true;
  if (how.saturation() == How::Saturation::NotGiven) return !toFloat;
  if (!ctrl::saturatesGlobally(control)) return how.saturation() == How::Saturation::On;
  return toFloat ? ctrl::saturatesHalves(control) : ctrl::saturatesCasts(control);
}

// The narrower elements of a conversion, side by side.
RegisterBytes packed(const VectorRegister& source, const LaneLayout& layout) {
  RegisterBytes bytes{};
  for (u32 i = 0; i < kCells / layout.lane; ++i)
    std::copy_n(source.bytes + i * layout.lane + layout.from.offset, layout.from.size,
                &bytes[i * layout.from.size]);
  return bytes;
}

void readFloats(const VectorRegister& source, const RegisterCompute& in, std::span<float> values) {
  const RegisterBytes bytes = packed(source, LaneLayout(in));
  unpack(in.how.from(), bytes.data(), values);
}

void writeFloats(std::span<float> values, const How& how, u64 control, u8* elements) {
  const NumberFormat format{how.to(), how.rounding(), conversionSaturates(how, control)};
  if (isSmallFloat(how.to())) {
    const SmallFloatRules rules{.rounding = format.rounding,
                                .saturates = format.saturate,
                                .keepsNan = ctrl::keepsNanInFp8(control),
                                .hybridFrom = how.roundsHybrid() ? how.from() : Type::Void};
    for (size_t i = 0; i < values.size(); ++i)
      setElement(elements, i, bitsOf(how.to()), smallFloatOf(how.to(), values[i], rules));
    return;
  }
  narrow(values, format, elements);
  if (isFloating(how.to()) || format.saturate) return;
  // Even where integers wrap, an infinity gives the largest or the smallest.
  for (size_t i = 0; i < values.size() && bitsOf(how.to()) >= 8; ++i) {
    if (std::isinf(values[i]))
      narrow(values.subspan(i, 1), {.type = how.to(), .saturate = true}, elements + i * bytesOf(how.to()));
  }
}

void convertFloats(const RegisterCompute& in, u64 control, u32 count, u8* elements) {
  std::array<float, kCells> storage{};
  const std::span values(storage.data(), count);
  readFloats(*in.a, in, values);
  How how = in.how;
  if (in.op == RegisterOp::ExpDiff) {
    std::array<float, kCells> others{};
    readFloats(*in.b, in, {others.data(), count});
    for (u32 i = 0; i < count; ++i) values[i] = std::exp(values[i] - others[i]);
  } else if (in.op == RegisterOp::MulConvert) {
    for (float& value : values) value *= widenScalar<float>(how.from(), in.scalar);
    how = how.with(Rounding::NearestAway, How::Saturation::Off);
  }
  writeFloats(values, how, control, elements);
}

}  // namespace

void convertLanes(const RegisterCompute& in, u64 control, RegisterBytes& result) {
  const LaneLayout layout(in);
  const u32 lanes = kCells / layout.lane;
  RegisterBytes elements{};
  if (isAnyFloat(in.how.from())) {
    convertFloats(in, control, lanes * layout.elements, elements.data());
  } else {
    std::array<i64, kCells> storage{};
    const std::span values(storage.data(), lanes * layout.elements);
    widen(in.how.from(), packed(*in.a, layout).data(), values);
    narrow(values, {in.how.to(), in.how.rounding(), conversionSaturates(in.how, control)}, elements.data());
  }
  for (u32 i = 0; i < lanes; ++i)
    std::copy_n(&elements[i * layout.to.size], layout.to.size, &result[i * layout.lane + layout.to.offset]);
}

}  // namespace npusan::model
