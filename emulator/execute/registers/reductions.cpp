// Sums and extremes of a register, of its blocks or of its pairs. Disabled lanes count as the neutral value.
#include <algorithm>
#include <cstring>
#include <optional>

#include "emulator/execute/registers/results.h"

namespace npusan::model {
namespace {

// Neighbours are added in a tree, and each sum is rounded.
template <class Number>
void sumGroups(const RegisterCompute& in, std::span<Number> lanes, NumberFormat format,
               RegisterBytes& result) {
  const u32 size = bytesOf(in.how.from());
  for (u32 i = 0; i < lanes.size(); ++i) lanes[i] = in.mask->bytes[i * size] != 0 ? lanes[i] : 0;
  while (lanes.size() > kCells / reducedCells(in)) {
    for (u32 i = 0; i < lanes.size() / 2; ++i) lanes[i] = lanes[2 * i] + lanes[2 * i + 1];
    lanes = lanes.first(lanes.size() / 2);
    result = {};
    narrow(lanes, format, result.data());
    widen(format.type, result.data(), lanes);
  }
}

bool beats(float a, float b, bool largest) {
  if (std::isnan(b)) return false;
  return std::bit_cast<u32>(largest ? larger(a, b) : smaller(a, b)) != std::bit_cast<u32>(b);
}
bool beats(i64 a, i64 b, bool largest) { return largest ? a > b : a < b; }

// That of a whole register is followed by the number of the first lane that has it.
template <class Number>
void pickFromGroups(const RegisterCompute& in, std::span<Number> lanes, RegisterBytes& result) {
  const bool largest = in.op == RegisterOp::Largest || in.op == RegisterOp::BlockLargest;
  const u32 size = bytesOf(in.how.from());
  const u32 perGroup = reducedCells(in) / size;
  for (u32 first = 0; first < lanes.size(); first += perGroup) {
    std::optional<u64> best;
    for (u32 i = first; i < first + perGroup; ++i) {
      if (in.mask->bytes[i * size] != 0 && (!best || beats(lanes[i], lanes[*best], largest))) best = i;
    }
    u8* element = &result[first / perGroup * size];
    if (best) {
      std::copy_n(in.a->bytes + *best * size, size, element);
    } else {
      const float neutral = largest ? -INFINITY : INFINITY;
      narrow({&neutral, 1}, {.type = in.how.from(), .saturate = !isFloating(in.how.from())}, element);
    }
    if (best && perGroup == lanes.size()) std::memcpy(element + size, &*best, size);
  }
}

template <class Number>
void reduceAs(const RegisterCompute& in, u64 control, RegisterBytes& result) {
  using enum RegisterOp;
  std::array<Number, kCells> storage{};
  const std::span lanes(storage.data(), kCells / bytesOf(in.how.from()));
  widen(in.how.from(), in.a->bytes, lanes);
  if (in.op == Sum || in.op == BlockSum || in.op == PairSum)
    return sumGroups(in, lanes, arithmeticFormat(in.how.to(), control), result);
  pickFromGroups(in, lanes, result);
}

}  // namespace

void reduceLanes(const RegisterCompute& in, u64 control, RegisterBytes& result) {
  isFloating(in.how.from()) ? reduceAs<float>(in, control, result) : reduceAs<i64>(in, control, result);
}

}  // namespace npusan::model
