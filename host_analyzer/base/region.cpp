#include "host_analyzer/base/region.h"

#include <cassert>

namespace npusan {

Region::Region(i64 begin, i64 length, std::span<const Dim> dims) : Region(begin, length) {
  assert(dims.size() <= kMaxRank);
  if (empty() || std::ranges::any_of(dims, [](Dim dim) { return dim.count <= 0; })) {
    *this = {};
    return;
  }
  __int128 low = span_.begin;
  __int128 high = span_.end;
  for (const Dim& dim : dims) {
    if (dim.count == 1 || dim.pitch == 0) continue;
    const __int128 reach =
        std::clamp<__int128>(static_cast<__int128>(dim.count - 1) * dim.pitch, -2 * kFar, 2 * kFar);
    (reach < 0 ? low : high) += reach;
    if (high - low > kFar) {
      *this = Region(begin, kFar);
      return;
    }
    u32 place = rank_++;
    for (; place > 0 && dims_[place - 1].pitch > std::abs(dim.pitch); --place)
      dims_[place] = dims_[place - 1];
    dims_[place] = {dim.count, std::abs(dim.pitch)};
  }
  span_ = {static_cast<i64>(low), static_cast<i64>(high)};
  mergeDims();
}

// Copies that touch become one run, and a dimension that continues the one inside it joins it.
void Region::mergeDims() {
  u32 kept = 0;
  for (u32 i = 0; i < rank_; ++i) {
    const Dim dim = dims_[i];
    Dim* inner = kept > 0 ? &dims_[kept - 1] : nullptr;
    if (inner == nullptr && dim.pitch <= length_) {
      length_ += (dim.count - 1) * dim.pitch;
    } else if (inner != nullptr && dim.pitch <= inner->count * inner->pitch &&
               dim.pitch % inner->pitch == 0) {
      inner->count += (dim.count - 1) * (dim.pitch / inner->pitch);
    } else {
      dims_[kept++] = dim;
    }
  }
  rank_ = kept;
}

i64 Region::runCount() const {
  __int128 count = empty() ? 0 : 1;
  for (const Dim& dim : dims()) count = std::min<__int128>(count * dim.count, kFar);
  return static_cast<i64>(count);
}

Region Region::repeated(Dim dim) const {
  if (dim.count == 1) return *this;
  if (dense()) return {span_.begin, length_, {dim}};
  std::array<Dim, kMaxRank> all = dims_;
  all.at(rank_) = dim;
  return {span_.begin, length_, std::span(all.data(), rank_ + 1)};
}

bool Region::sameDims(const Region& other) const { return std::ranges::equal(dims(), other.dims()); }

Region Region::withoutOuter() const {
  Region inner = *this;
  inner.span_.end -= (outer().count - 1) * outer().pitch;
  --inner.rank_;
  return inner;
}

Range Region::indicesMeeting(Range range) const {
  const auto [count, pitch] = outer();
  const i64 firstEnd = span_.end - (count - 1) * pitch;
  return Range{floorDivide(range.begin - firstEnd, pitch) + 1,
               floorDivide(range.end - 1 - span_.begin, pitch) + 1} &
         Range{0, count};
}

std::optional<Range> Region::overlap(const Region& other) const {
  if (empty() || other.empty() || !span_.meets(other.span_)) return std::nullopt;
  if (dense() && other.dense()) return span_ & other.span_;
  if (dense() || (!other.dense() && other.outer().pitch > outer().pitch)) return other.overlap(*this);

  const Region inner = withoutOuter();
  const i64 pitch = outer().pitch;
  if (!other.dense() && other.outer().pitch == pitch) {
    // Whether copy i meets the other's copy j depends only on i - j, of which few come near.
    const Region otherInner = other.withoutOuter();
    const Range near{floorDivide(otherInner.span_.begin - inner.span_.end, pitch) + 1,
                     floorDivide(otherInner.span_.end - 1 - inner.span_.begin, pitch) + 1};
    const Range differences = near & Range{1 - other.outer().count, outer().count};
    for (i64 difference = differences.begin; difference < differences.end; ++difference) {
      const i64 j = std::max<i64>(0, -difference);
      if (auto shared = inner.shifted((j + difference) * pitch).overlap(otherInner.shifted(j * pitch)))
        return shared;
    }
    return std::nullopt;
  }
  const Range indices = indicesMeeting(other.span_);
  for (i64 i = indices.begin; i < indices.end; ++i) {
    if (auto shared = inner.shifted(i * pitch).overlap(other)) return shared;
  }
  return std::nullopt;
}

}  // namespace npusan
