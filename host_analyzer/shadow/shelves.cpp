#include "host_analyzer/shadow/shelves.h"

#include <bit>

#include "recorder/chip/hardware.h"

namespace npusan {
namespace {

// What takes up more of a row than this is not narrow.
constexpr i64 kNarrowShare = 8;

// Powers of 4 keep the shelves few.
i64 sizeClassOf(i64 size) { return i64{1} << roundUp(std::bit_width(static_cast<u64>(size - 1)), 2); }

// The bytes that a region spans if all rows of this pitch are laid on one another.
i64 widthInRows(const Region& region, i64 pitch) {
  i64 width = region.runLength();
  for (const Dim& dim : region.dims()) width += dim.pitch % pitch != 0 ? (dim.count - 1) * dim.pitch : 0;
  return width;
}

}  // namespace

ShelfLayout ShelfLayout::of(const Region& region, bool byColumns) {
  const i64 widest = sizeClassOf(region.span().size());
  for (const Dim& dim : region.dims()) {
    const i64 width = widthInRows(region, dim.pitch);
    if (byColumns && width <= dim.pitch / kNarrowShare) return {widest, dim.pitch, sizeClassOf(width)};
  }
  return {widest};
}

void ShelfLayout::forEachPlaceNear(const Region& region, i64 items,
                                   const std::function<void(Range)>& visit) const {
  const Range begins{std::max<i64>(region.span().begin - widest + 1, 0), region.span().end};
  if (begins.empty()) return;
  if (pitch == 0) {
    // Small items may lie between the rows of a tall region.
    const Dim rows = region.dense() ? Dim{1, 0} : region.dims().back();
    const i64 near = region.span().size() - (rows.count - 1) * rows.pitch + widest - 1;
    if (near > rows.pitch / kNarrowShare || rows.count > items) return visit(begins);
    for (i64 end = begins.end - (rows.count - 1) * rows.pitch; end <= begins.end; end += rows.pitch)
      visit({std::max<i64>(end - near, 0), end});
    return;
  }
  const i64 bandPlaces = bandRows() * pitch;
  const Range bands{begins.begin / bandPlaces, (begins.end - 1) / bandPlaces + 1};
  const i64 columns = widthInRows(region, pitch) + width - 1;
  if (columns >= pitch || bands.size() > items)
    return visit({bands.begin * bandPlaces, bands.end * bandPlaces});
  const i64 left = ((region.span().begin - width + 1) % pitch + pitch) % pitch;
  for (i64 band = bands.begin; band < bands.end; ++band) {
    const i64 top = band * bandRows();
    if (left + columns > pitch) visit({placeOf(top, 0), placeOf(top, left + columns - pitch)});
    visit({placeOf(top, left), placeOf(top, std::min(left + columns, pitch))});
  }
}

}  // namespace npusan
