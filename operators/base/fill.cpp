#include "operators/base/fill.h"

#include <bit>
#include <cstring>

namespace npusan::op {
namespace {

// A prime, so that no tile sees the same data as the one before.
constexpr u64 kDataPeriod = 4099;

double dataAt(ElementType::Kind kind, u64 index) {
  const u64 scattered = (index + 1) * 2654435761U >> 12U;
  if (kind == ElementType::Kind::Bool) return static_cast<double>(scattered % 2);
  if (kind == ElementType::Kind::Integer || kind == ElementType::Kind::Bytes)
    return static_cast<double>(1 + scattered % 3);
  return static_cast<double>(16 + scattered % 112) / 128;
}

double valueAt(const ElementType& type, const Fill& fill, u64 index, u64 count) {
  if (fill.kind == FillKind::Data) return dataAt(type.kind, index);
  if (fill.kind == FillKind::Listed) return static_cast<double>(fill.values[index % fill.values.size()]);
  const auto span = static_cast<u64>(fill.values[1] - fill.values[0]);
  const u64 belowTop =
      fill.kind == FillKind::Range ? index % (span + 1) : (count - 1 - index) * (span + 1) / count;
  return static_cast<double>(fill.values[1] - static_cast<i64>(belowTop));
}

// In the low bytes.
u64 bitsOf(ElementType::Kind kind, double value) {
  switch (kind) {
    case ElementType::Kind::Float: return std::bit_cast<u32>(static_cast<float>(value));
    case ElementType::Kind::Half: return std::bit_cast<u16>(static_cast<_Float16>(static_cast<float>(value)));
    case ElementType::Kind::Bfloat: return std::bit_cast<u32>(static_cast<float>(value)) >> 16U;
    case ElementType::Kind::Double: return std::bit_cast<u64>(value);
    default: return static_cast<i64>(value);
  }
}

}  // namespace

std::string contentsOf(const ElementType& type, const Shape& shape, const Fill& fill) {
  std::string bytes(bytesOf(type, shape), '\0');
  const u64 width = (type.bits + 7) / 8;
  const u64 count = bytes.size() / width;
  const u64 computed = fill.kind == FillKind::Data ? std::min(count, kDataPeriod) : count;
  for (u64 index = 0; index < computed; ++index) {
    const u64 bits = bitsOf(type.kind, valueAt(type, fill, index, count));
    std::memcpy(&bytes[index * width], &bits, width);
  }
  for (u64 done = computed * width; done < bytes.size(); done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
  return bytes;
}

}  // namespace npusan::op
