#include "runtime/hccl/reduce.h"

#include <algorithm>

#include "emulator/numbers/elements.h"

namespace npusan::model {
namespace {

// Sums and products are made in `Work`, in which they cannot overflow a signed type.
template <class T, class Work>
void reduceAs(std::span<std::byte> total, std::span<const std::byte> next, Reduction op) {
  const auto apply = [&](auto combine) {
    auto* into = reinterpret_cast<u8*>(total.data());
    const auto* from = reinterpret_cast<const u8*>(next.data());
    for (size_t at = 0; at + sizeof(T) <= std::min(total.size(), next.size()); at += sizeof(T))
      storeElement(into + at, static_cast<T>(combine(loadElement<T>(into + at), loadElement<T>(from + at))));
  };
  switch (op) {
    case Reduction::SUM: return apply([](T a, T b) { return static_cast<Work>(a) + static_cast<Work>(b); });
    case Reduction::PROD: return apply([](T a, T b) { return static_cast<Work>(a) * static_cast<Work>(b); });
    case Reduction::MAX: return apply([](T a, T b) { return std::max(a, b); });
    case Reduction::MIN: return apply([](T a, T b) { return std::min(a, b); });
    case Reduction::None: return;
  }
}

}  // namespace

void reduceInto(std::span<std::byte> total, std::span<const std::byte> next, DataType type, Reduction op) {
  switch (type) {
    case DataType::INT8: return reduceAs<int8_t, u32>(total, next, op);
    case DataType::INT16: return reduceAs<i16, u32>(total, next, op);
    case DataType::INT32: return reduceAs<i32, u32>(total, next, op);
    case DataType::INT64: return reduceAs<i64, u64>(total, next, op);
    case DataType::UINT64: return reduceAs<u64, u64>(total, next, op);
    case DataType::FP16: return reduceAs<Half, float>(total, next, op);
    case DataType::BFP16: return reduceAs<BFloat16, float>(total, next, op);
    case DataType::FP32: return reduceAs<float, float>(total, next, op);
    case DataType::FP64: return reduceAs<double, double>(total, next, op);
    default: return;  // HCCL refuses the rest
  }
}

}  // namespace npusan::model
