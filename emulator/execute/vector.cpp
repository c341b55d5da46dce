#include "emulator/execute/vector.h"

#include <algorithm>
#include <cmath>

#include "emulator/elements.h"

namespace npusan::model {
namespace {

template <class Number>
Number apply(ElementOp op, Number a, Number b) {
  constexpr bool kInteger = std::is_integral_v<Number>;
  switch (op) {
    case ElementOp::Fill: return b;
    case ElementOp::Abs: return std::abs(a);
    case ElementOp::Exp: return std::exp(a);
    case ElementOp::Ln: return std::log(a);
    case ElementOp::Reciprocal: return 1.0F / a;
    case ElementOp::Sqrt: return std::sqrt(a);
    case ElementOp::Rsqrt: return 1 / std::sqrt(a);
    case ElementOp::Relu: return std::max<Number>(a, 0);
    case ElementOp::Add: return a + b;
    case ElementOp::Sub: return a - b;
    case ElementOp::Mul: return a * b;
    case ElementOp::Div: return kInteger ? 0 : a / b;
    case ElementOp::Max: return std::max(a, b);
    case ElementOp::Min: return std::min(a, b);
    case ElementOp::Not: return ~static_cast<i64>(a);
    case ElementOp::And: return static_cast<i64>(a) & static_cast<i64>(b);
    case ElementOp::Or: return static_cast<i64>(a) | static_cast<i64>(b);
  }
  return 0;
}

template <class T>
Address laneOf(const VectorOperand& operand, u64 repeat, u64 lane) {
  const u64 byte = lane * sizeof(T);
  const u64 block = repeat * operand.repeatStride + byte / kBlockBytes * operand.blockStride;
  return {Space::UB, operand.offset + block * kBlockBytes + byte % kBlockBytes};
}

template <class T>
void run(Core& core, const Elementwise& in) {
  constexpr u64 kLanes = kRepeatBytes / sizeof(T);
  const u64 count = in.mask.countMode ? static_cast<u32>(in.mask.low) : in.repeats * kLanes;
  const T scalar = loadElement<T>(reinterpret_cast<const u8*>(&in.scalar));
  for (u64 element = 0; element < count; ++element) {
    const u64 repeat = element / kLanes;
    const u64 lane = element % kLanes;
    if (!in.mask.countMode && !bit(lane < 64 ? in.mask.low : in.mask.high, lane % 64)) continue;
    const auto source = [&](const VectorOperand& operand) -> Wide<T> {
      return operand.type == Type::Void ? scalar : core.load<T>(laneOf<T>(operand, repeat, lane));
    };
    core.store(laneOf<T>(in.dst, repeat, lane),
               static_cast<T>(apply(in.op, source(in.src0), source(in.src1))));
  }
}

}  // namespace

void execute(Core& core, const Elementwise& instruction) {
  withElementType(instruction.dst.type, [&]<class T>(T /*type*/) { run<T>(core, instruction); });
}

}  // namespace npusan::model
