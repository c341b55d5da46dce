// Arithmetic in which a lane of the result depends on that lane of each operand.
#if defined(NPUSAN_LANEWISE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NPUSAN_LANEWISE_INL
#undef NPUSAN_LANEWISE_INL
#else
#define NPUSAN_LANEWISE_INL
#endif

#include <hwy/highway.h>

#include "emulator/numbers/conversions_inl.h"
#include "emulator/numbers/exp_inl.h"
#include "emulator/numbers/floats_inl.h"

HWY_BEFORE_NAMESPACE();
namespace npusan::model::HWY_NAMESPACE {

// So many lanes are widened at a time.
constexpr u32 kLanesAtOnce = 512;

// Arrays of floats, each a whole number of vectors long.
struct FloatOperands {
  u8* results;
  const u8* a;
  const u8* b;
  bool bIsUniform;  // and one vector long
  size_t count;

  template <class Function>
  void each(Function function) const {
    const auto [to, first, second, uniform, lanes] = *this;
    const auto eachWith = [=](auto secondAt) {
      forEachVector(lanes, [=](size_t i) {
        const size_t at = i * sizeof(float);
        storeVector(to + at, function(loadVector(first + at), secondAt(at)));
      });
    };
    if (uniform) return eachWith([all = loadVector(second)](size_t /*at*/) { return all; });
    eachWith([second](size_t at) { return loadVector(second + at); });
  }

  template <class Function>
  void eachFloat(Function function) const {
    for (size_t at = 0; at < count * sizeof(float); at += sizeof(float))
      storeElement<float>(results + at, function(loadElement<float>(a + at)));
  }
};

inline Floats relu(Floats x) { return hn::IfThenZeroElse(hn::Lt(x, hn::Zero(FloatTag())), x); }

// A NaN in either operand is the result.
inline void computeFloats(ElementOp op, const Elementwise& in, const FloatOperands& lanes) {
  using V = Floats;
  const auto all = [](float value) { return hn::Set(FloatTag(), value); };
  const auto deqScale = [&in] { return widenScalar<float>(Type::F16, in.scalar); };
  switch (op) {
    case ElementOp::Abs: return lanes.each([](V a, V) { return hn::Abs(a); });
    case ElementOp::Relu: return lanes.each([](V a, V) { return relu(a); });
    case ElementOp::Add: return lanes.each([](V a, V b) { return hn::Add(a, b); });
    case ElementOp::Sub: return lanes.each([](V a, V b) { return hn::Sub(a, b); });
    case ElementOp::Mul: return lanes.each([](V a, V b) { return hn::Mul(a, b); });
    case ElementOp::Div: return lanes.each([](V a, V b) { return hn::Div(a, b); });
    case ElementOp::Max:
      return lanes.each([](V a, V b) { return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(b)), b, a); });
    case ElementOp::Min:
      return lanes.each([](V a, V b) { return hn::IfThenElse(hn::Or(hn::Lt(b, a), hn::IsNaN(b)), b, a); });
    case ElementOp::AddRelu: return lanes.each([](V a, V b) { return relu(hn::Add(a, b)); });
    case ElementOp::SubRelu: return lanes.each([](V a, V b) { return relu(hn::Sub(a, b)); });
    case ElementOp::LeakyRelu:
      return lanes.each([&](V a, V b) { return hn::IfThenElse(hn::Lt(a, all(0)), hn::Mul(a, b), a); });
    case ElementOp::Exp: return exponentiate(lanes.a, lanes.count, lanes.results);
    case ElementOp::Ln: return lanes.eachFloat([](float a) { return std::log(a); });
    case ElementOp::Reciprocal: return lanes.each([&](V a, V) { return hn::Div(all(1), a); });
    case ElementOp::Sqrt: return lanes.each([](V a, V) { return hn::Sqrt(a); });
    case ElementOp::Rsqrt: return lanes.each([&](V a, V) { return hn::Div(all(1), hn::Sqrt(a)); });
    case ElementOp::RoundToIntegral:
      return withRounding<float>(in.rounding, [&](auto whole) { lanes.eachFloat(whole); });
    case ElementOp::Dequantise:
      return lanes.each([&, scale = deqScale()](V a, V) { return hn::Mul(a, all(scale)); });
    case ElementOp::AddDequantiseRelu:
      return lanes.each(
          [&, scale = deqScale()](V a, V b) { return relu(hn::Mul(hn::Add(a, b), all(scale))); });
    default: return lanes.each([](V a, V) { return a; });
  }
}

// It is not fused: the product is rounded to the destination's type first.
inline void multiplyAndAdd(const Elementwise& in, const FloatOperands& lanes, const u8* old) {
  alignas(Floats) float products[kLanesAtOnce];
  FloatOperands factors = lanes;
  FloatOperands terms = lanes;
  terms.a = factors.results = bytesAt(products);
  FloatOperands& takesOld = in.op == ElementOp::MulAdd ? terms : factors;
  takesOld.b = old;
  takesOld.bIsUniform = false;
  computeFloats(ElementOp::Mul, in, factors);
  roundInPlace(products, lanes.count, {in.dst.type, in.rounding, in.saturate});
  computeFloats(in.op == ElementOp::ScaleAddRelu ? ElementOp::AddRelu : ElementOp::Add, in, terms);
}

// Whole vectors of floats are worked on where they lie.
inline void calculateFloats(const Elementwise& in, const LaneArrays& arrays) {
  const NumberFormat format{in.dst.type, in.rounding, in.saturate};
  if (in.op == ElementOp::Convert && (in.src0.type == Type::F32) != (in.dst.type == Type::F32)) {
    if (in.dst.type == Type::F32)
      return widenTo<float>(in.src0.type, arrays.src0, arrays.results, arrays.count);
    if (arrays.results != arrays.src0)
      return narrowFrom<float>(arrays.src0, arrays.count, format, arrays.results);
  }
  using Buffer = u8[kLanesAtOnce * sizeof(float)];
  alignas(Floats) Buffer first, second, old;
  if (!in.src1.present()) {
    const float scalar = in.src0.type == Type::F32 ? std::bit_cast<float>(static_cast<u32>(in.scalar))
                                                   : widenScalar<float>(in.src0.type, in.scalar);
    storeVector(second, hn::Set(FloatTag(), scalar));
  }
  const bool allFloats = format.type == Type::F32 && in.src0.type == Type::F32 &&
                         (!in.src1.present() || in.src1.type == Type::F32) && !in.readsDst();
  for (u32 done = 0, count = 0; done < arrays.count; done += count) {
    count = arrays.count - done;
    if (count > kLanesAtOnce) count = allFloats ? count / kFloats * kFloats : kLanesAtOnce;
    const size_t padded = roundUp(count, kFloats);
    const auto liesReady = [&](Type type) { return type == Type::F32 && count == padded; };
    const auto floatsOf = [&](Type type, const u8* elements, u8* buffer) -> const u8* {
      if (liesReady(type)) return elements + done * sizeof(float);
      storeVector(buffer + (padded - kFloats) * sizeof(float), hn::Zero(FloatTag()));
      widenTo<float>(type, elements + done * bitsOf(type) / 8, buffer, count);
      return buffer;
    };
    const FloatOperands lanes{liesReady(format.type) ? arrays.results + done * sizeof(float) : first,
                              floatsOf(in.src0.type, arrays.src0, first),
                              in.src1.present() ? floatsOf(in.src1.type, arrays.src1, second) : second,
                              !in.src1.present(), padded};
    if (in.readsDst()) {
      multiplyAndAdd(in, lanes, floatsOf(format.type, arrays.old, old));
    } else {
      computeFloats(in.op, in, lanes);
    }
    if (!liesReady(format.type))
      narrowFrom<float>(first, count, format, arrays.results + done * bitsOf(format.type) / 8);
  }
}

// The results replace `first`.
inline void computeIntegers(const Elementwise& in, i64* __restrict first, const i64* __restrict second,
                            u32 count) {
  const auto each = [=](auto function) {
    for (u32 i = 0; i < count; ++i) first[i] = function(first[i], second[i]);
  };
  // No element has more than 32 bits to shift out.
  const u64 distance = std::min<u64>(in.scalar, 33);
  const i64 half = i64{1} << distance >> 1U;
  switch (in.op) {
    case ElementOp::Abs: return each([](i64 a, i64) { return std::abs(a); });
    case ElementOp::Relu: return each([](i64 a, i64) { return std::max<i64>(a, 0); });
    case ElementOp::Add: return each([](i64 a, i64 b) { return a + b; });
    case ElementOp::Sub: return each([](i64 a, i64 b) { return a - b; });
    case ElementOp::Mul: return each([](i64 a, i64 b) { return a * b; });
    case ElementOp::Max: return each([](i64 a, i64 b) { return std::max(a, b); });
    case ElementOp::Min: return each([](i64 a, i64 b) { return std::min(a, b); });
    case ElementOp::AddRelu: return each([](i64 a, i64 b) { return std::max<i64>(a + b, 0); });
    case ElementOp::SubRelu: return each([](i64 a, i64 b) { return std::max<i64>(a - b, 0); });
    case ElementOp::Not: return each([](i64 a, i64) { return ~a; });
    case ElementOp::And: return each([](i64 a, i64 b) { return a & b; });
    case ElementOp::Or: return each([](i64 a, i64 b) { return a | b; });
    case ElementOp::ShiftLeft: return each([=](i64 a, i64) { return a << distance; });
    case ElementOp::ShiftRight: return each([=](i64 a, i64) { return a >> distance; });
    case ElementOp::ShiftRightRounding: return each([=](i64 a, i64) { return (a + half) >> distance; });
    default: return;  // a conversion is all in the narrowing
  }
}

inline void calculateIntegers(const Elementwise& in, const LaneArrays& arrays) {
  i64 first[kLanesAtOnce];
  i64 second[kLanesAtOnce];
  if (!in.src1.present())
    std::fill_n(second, std::min(kLanesAtOnce, arrays.count), widenScalar<i64>(in.src0.type, in.scalar));
  for (u32 done = 0; done < arrays.count; done += kLanesAtOnce) {
    const u32 count = std::min(kLanesAtOnce, arrays.count - done);
    const auto skipped = [done](const VectorOperand& operand) { return done * bitsOf(operand.type) / 8; };
    widenTo<i64>(in.src0.type, arrays.src0 + skipped(in.src0), bytesAt(first), count);
    if (in.src1.present()) widenTo<i64>(in.src1.type, arrays.src1 + skipped(in.src1), bytesAt(second), count);
    computeIntegers(in, first, second, count);
    narrowFrom<i64>(bytesAt(first), count, {in.dst.type, in.rounding, in.saturate},
                    arrays.results + skipped(in.dst));
  }
}

inline void calculate(const Elementwise& in, const LaneArrays& arrays) {
  const bool dequantises = in.op == ElementOp::Dequantise || in.op == ElementOp::AddDequantiseRelu;
  isFloating(in.src0.type) || dequantises ? calculateFloats(in, arrays) : calculateIntegers(in, arrays);
}

inline void combine(AtomicMode atomic, u8* dst, const u8* src, size_t bytes) {
  withElementType(elementTypeOf(atomic.type), [=]<class T>(T /*type*/) {
    const auto each = [=](auto function) {
      for (size_t i = 0; i < bytes / sizeof(T); ++i) {
        const Wide<T> result =
            function(loadElement<T>(dst + i * sizeof(T)), loadElement<T>(src + i * sizeof(T)));
        if constexpr (std::is_integral_v<T>) {
          storeElement(dst + i * sizeof(T), static_cast<T>(result));
        } else {
          storeElement(dst + i * sizeof(T), nearest<T>(result));
        }
      }
    };
    if (atomic.op == AtomicOp::Add) return each([](Wide<T> a, Wide<T> b) { return a + b; });
    each([=](Wide<T> a, Wide<T> b) { return atomic.op == AtomicOp::Max ? std::max(a, b) : std::min(a, b); });
  });
}

}  // namespace npusan::model::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
