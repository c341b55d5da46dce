// Arithmetic and comparisons, lane by lane.
#include <algorithm>
#include <cmath>

#include "emulator/execute/registers/results.h"
#include "emulator/numbers/elements.h"
#include "emulator/numbers/numbers.h"

namespace npusan::model {
namespace {

template <class Number>
class RegisterLanes {
 public:
  explicit RegisterLanes(const RegisterCompute& in) : count_(kCells / bytesOf(in.how.from())) {
    const Type type = in.how.from();
    widen(type, in.a->bytes, std::span(a_.data(), count_));
    if (in.b != nullptr) {
      widen(isShift(in.op) ? signedLike(type) : type, in.b->bytes, std::span(b_.data(), count_));
    } else {
      std::fill_n(b_.begin(), count_,
                  widenScalar<Number>(isShift(in.op) ? signedLike(type) : type, in.scalar));
    }
    if (in.c != nullptr) widen(type, in.c->bytes, std::span(c_.data(), count_));
  }

  // These put the result in place of `a`.
  template <class Function>
  void apply(Function function) {
    for (u32 i = 0; i < count_; ++i) a_[i] = function(a_[i], b_[i]);
  }
  template <class Function>
  void applyWithThird(Function function) {
    for (u32 i = 0; i < count_; ++i) a_[i] = function(a_[i], b_[i], c_[i]);
  }
  std::span<const Number> result() const { return {a_.data(), count_}; }

  // Only a lane's first bit is set.
  template <class Test>
  void test(Test holds, RegisterBytes& mask) const {
    const u32 lane = kCells / count_;
    for (u32 i = 0; i < count_; ++i) mask[i * lane] = holds(a_[i], b_[i]) ? 0xFF : 0;
  }

 private:
  static bool isShift(RegisterOp op) { return op == RegisterOp::ShiftLeft || op == RegisterOp::ShiftRight; }
  static Type signedLike(Type type) {
    return bytesOf(type) == 1   ? Type::S8
           : bytesOf(type) == 2 ? Type::S16
           : bytesOf(type) == 4 ? Type::S32
                                : Type::S64;
  }

  u32 count_;
  std::array<Number, kCells> a_;  // NOLINT: only the first count_ are read
  std::array<Number, kCells> b_;  // NOLINT
  std::array<Number, kCells> c_;  // NOLINT
};

template <class Number>
void compareLanes(const RegisterLanes<Number>& lanes, RegisterOp op, RegisterBytes& mask) {
  switch (op) {
    case RegisterOp::Equal: return lanes.test(std::equal_to(), mask);
    case RegisterOp::NotEqual: return lanes.test(std::not_equal_to(), mask);
    case RegisterOp::Less: return lanes.test(std::less(), mask);
    case RegisterOp::LessOrEqual: return lanes.test(std::less_equal(), mask);
    case RegisterOp::Greater: return lanes.test(std::greater(), mask);
    default: return lanes.test(std::greater_equal(), mask);
  }
}

void computeFloats(RegisterLanes<float>& lanes, const RegisterCompute& in) {
  using enum RegisterOp;
  // Division and the functions take a subnormal number for zero, and give none.
  const float smallest = in.how.from() == Type::F16 ? 0x1p-14F : 0x1p-126F;
  const auto flush = [smallest](float x) { return std::abs(x) < smallest ? std::copysign(0.0F, x) : x; };
  // The documents call vmula, vmadd and vaxpy fused. pto-isa's tests, which chips pass, need the first two to
  // round a product of halves.
  const auto multiplyAdd = [isHalf = in.how.from() == Type::F16](float a, float b, float c) {
    return isHalf ? static_cast<float>(static_cast<Half>(a * b)) + c : std::fma(a, b, c);
  };
  switch (in.op) {
    case Add: return lanes.apply(std::plus());
    case Sub: return lanes.apply(std::minus());
    case Mul: return lanes.apply(std::multiplies());
    case Div: return lanes.apply([&](float a, float b) { return flush(flush(a) / flush(b)); });
    case Mod: return lanes.apply([](float a, float b) { return a - b * std::floor(a / b); });
    case Max: return lanes.apply(larger);
    case Min: return lanes.apply(smaller);
    case AbsDiff: return lanes.apply([](float a, float b) { return std::abs(a - b); });
    case LeakyRelu: return lanes.apply([](float a, float b) { return a > 0 ? a : a * b; });
    case MulAdd: return lanes.applyWithThird(multiplyAdd);
    case FusedMulAdd:
      return lanes.applyWithThird([](float a, float b, float c) { return std::fma(a, b, c); });
    case ScaleAdd:
      return lanes.applyWithThird([&](float a, float b, float c) { return multiplyAdd(c, a, b); });
    case Abs: return lanes.apply([](float a, float) { return std::abs(a); });
    case Neg: return lanes.apply([](float a, float) { return -a; });
    case Exp: return lanes.apply([&](float a, float) { return flush(std::exp(a)); });
    case Ln: return lanes.apply([&](float a, float) { return std::log(flush(a)); });
    case Sqrt: return lanes.apply([&](float a, float) { return std::sqrt(flush(a)); });
    case Relu: return lanes.apply([](float a, float) { return larger(a, 0); });
    default: return lanes.apply([&](float a, float) { return roundToIntegral(a, in.how.rounding()); });
  }
}

// A negative distance shifts the other way.
i64 shiftedLeft(i64 value, i64 distance) {
  if (distance < 0) return value >> std::min<u64>(-static_cast<u64>(distance), 63);
  return distance > 63 ? 0 : static_cast<i64>(static_cast<u64>(value) << distance);
}

// Sums and products are unsigned, so that they wrap.
void computeIntegers(RegisterLanes<i64>& lanes, RegisterOp op) {
  using enum RegisterOp;
  switch (op) {
    case Add: return lanes.apply(std::plus<u64>());
    case Sub: return lanes.apply(std::minus<u64>());
    case Mul: return lanes.apply(std::multiplies<u64>());
    case Div:
      return lanes.apply([](i64 a, i64 b) -> i64 {
        return b == 0 ? -1 : b == -1 ? -static_cast<u64>(a) : a / b;
      });
    case Mod:
      return lanes.apply([](i64 a, i64 b) -> i64 {
        if (b == 0 || b == -1) return b == 0 ? -1 : 0;
        return a % b != 0 && (a < 0) != (b < 0) ? a % b + b : a % b;
      });
    case Max: return lanes.apply([](i64 a, i64 b) { return std::max(a, b); });
    case Min: return lanes.apply([](i64 a, i64 b) { return std::min(a, b); });
    case AbsDiff:
      return lanes.apply([](i64 a, i64 b) { return static_cast<u64>(std::max(a, b)) - std::min(a, b); });
    case LeakyRelu: return lanes.apply([](i64 a, u64 b) { return a > 0 ? a : a * b; });
    case ShiftLeft: return lanes.apply(shiftedLeft);
    case ShiftRight: return lanes.apply([](i64 a, u64 b) { return shiftedLeft(a, static_cast<i64>(-b)); });
    case FusedMulAdd:
    case MulAdd: return lanes.applyWithThird([](u64 a, u64 b, u64 c) { return a * b + c; });
    case ScaleAdd: return lanes.applyWithThird([](u64 a, u64 b, u64 c) { return c * a + b; });
    case Abs: return lanes.apply([](i64 a, i64) { return a < 0 ? -static_cast<u64>(a) : a; });
    case Neg: return lanes.apply([](u64 a, i64) { return -a; });
    case Relu: return lanes.apply([](i64 a, i64) { return std::max<i64>(a, 0); });
    default: return;
  }
}

// These have a second result, and lanes of 32 bits. A subtraction carries unless it borrows.
void computeWide(const RegisterCompute& in, Results& results) {
  for (u32 at = 0; at < kCells; at += sizeof(u32)) {
    const auto a = loadElement<u32>(in.a->bytes + at);
    const auto b = loadElement<u32>(in.b->bytes + at);
    u64 wide = 0;
    if (in.op == RegisterOp::WideMul) {
      wide = in.how.from() == Type::S32 ? i64{static_cast<i32>(a)} * static_cast<i32>(b) : u64{a} * b;
      storeElement<u32>(&results.second[at], wide >> 32U);
    } else {
      const bool subtracts = in.op == RegisterOp::SubCarry;
      const bool carried = in.c != nullptr ? in.c->bytes[at] != 0 : subtracts;
      wide = u64{a} + (subtracts ? ~b : b) + (carried ? 1 : 0);
      results.second[at] = wide >> 32U != 0 ? 0xFF : 0;
    }
    storeElement<u32>(&results.first[at], wide);
  }
}

}  // namespace

void computeLanes(const RegisterCompute& in, u64 control, Results& results) {
  using enum RegisterOp;
  const Type type = in.how.from();
  if (in.op >= AddCarry) return computeWide(in, results);
  if (isFloating(type)) {
    RegisterLanes<float> lanes(in);
    if (isComparison(in.op)) return compareLanes(lanes, in.op, results.first);
    computeFloats(lanes, in);
    return narrow(lanes.result(), arithmeticFormat(type, control), results.first.data());
  }
  RegisterLanes<i64> lanes(in);
  if (isComparison(in.op)) return compareLanes(lanes, in.op, results.first);
  computeIntegers(lanes, in.op);
  const bool maySaturate = in.op == Add || in.op == Sub;
  narrow(lanes.result(), maySaturate ? arithmeticFormat(type, control) : NumberFormat{type},
         results.first.data());
}

}  // namespace npusan::model
