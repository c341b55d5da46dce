// Vectors of floats, at any address.
#if defined(NPUSAN_FLOATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NPUSAN_FLOATS_INL
#undef NPUSAN_FLOATS_INL
#else
#define NPUSAN_FLOATS_INL
#endif

#include <hwy/highway.h>

#include "recorder/base/reflection.h"

HWY_BEFORE_NAMESPACE();
namespace npusan::model::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;
constexpr size_t kFloats = hn::MaxLanes(FloatTag());

template <class Tag = FloatTag>
hn::Vec<Tag> loadVector(const u8* bytes, Tag tag = {}) {
  return hn::BitCast(tag, hn::LoadU(hn::Repartition<u8, Tag>(), bytes));
}

// Calls `visit` with the first lane of each whole vector.
template <class Visitor>
HWY_INLINE void forEachVector(size_t lanes, Visitor visit) {
#pragma unroll 4
  for (size_t i = 0; i < lanes / kFloats; ++i) visit(i * kFloats);
}

template <class Vector>
void storeVector(u8* bytes, Vector vector) {
  const hn::Repartition<u8, hn::DFromV<Vector>> tag;
  hn::StoreU(hn::BitCast(tag, vector), tag, bytes);
}

}  // namespace npusan::model::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
