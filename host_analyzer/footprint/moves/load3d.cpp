// The load that unrolls a feature map for a convolution.
#include "host_analyzer/footprint/moves.h"
#include "host_analyzer/footprint/moves/strided.h"

namespace npusan {
namespace {

// A result larger than this fits no buffer. It is reported for that, and its sources are not worked out.
constexpr u64 kMaxFractals = 2 * largestBufferSize(Space::UB) / kFractalBytes;
static_assert(std::max(largestBufferSize(Space::L0A), largestBufferSize(Space::L0B)) <=
              kMaxFractals * kFractalBytes);

// One tap of the filter, on neighbouring planes of the feature map.
struct Tap {
  i64 index;
  i64 plane;
  i64 planes;
  i64 pixelBytes;
  i64 offsetInGroup;
};

// The part of the unrolled matrix that one repeat covers.
struct Window {
  Range rows;
  Range groups;
};

class FeatureMap {
 public:
  explicit FeatureMap(const Load3d& load)
      : load_(load),
        taps_(static_cast<i64>(load.taps())),
        across_(load.x.positions()),
        planeBytes_(blocks(i64{load.x.size} * load.y.size)) {}

  bool workable() const {
    return taps_ > 0 && load_.positions() > 0 && load_.dstRows() * load_.dstGroups() - 1 < kMaxFractals &&
           std::max(load_.firstRow, load_.firstColumn) < u64{1} << 48U;
  }

  // Rows past the last position of the filter are padding.
  Window windowOf(i64 repeat) const {
    const i64 c0 = elementsPerBlock(load_.type);
    const i64 moved = repeat * load_.repeatStep;
    const i64 row = static_cast<i64>(load_.firstRow) + (load_.repeatsColumns ? 0 : moved * kFractalRows);
    const i64 group = static_cast<i64>(load_.firstColumn) / c0 + (load_.repeatsColumns ? moved : 0);
    return {{row, std::min(row + load_.rows, static_cast<i64>(load_.positions()))},
            {group, group + static_cast<i64>(ceilDiv(load_.columns, c0))}};
  }

  template <class Visitor>
  void forEachTap(Range groups, Visitor visit) const {
    const auto planes = static_cast<i64>(load_.fullPlanes());
    const i64 fullGroups = scaled(planes, taps_);
    const i64 end = std::min(groups.end, fullGroups);
    for (i64 group = groups.begin; group < std::min(end, groups.begin + taps_); ++group)
      visit(Tap{group % taps_, group / taps_, (end - group + taps_ - 1) / taps_, kBlockBytes, 0});
    const i64 small = load_.lastPixelBytes();
    if (small == 0 || groups.end <= fullGroups) return;
    const i64 perGroup = kBlockBytes / small;
    const Range indices =
        Range{(groups.begin - fullGroups) * perGroup, (groups.end - fullGroups) * perGroup} & Range{0, taps_};
    for (i64 index = indices.begin; index < indices.end; ++index)
      visit(Tap{index, planes, 1, small, index % perGroup * small});
  }

  // Calls `visit` with the bytes under a tap: a part of a row of positions, whole rows, and another part.
  template <class Visitor>
  void forEachRegion(const Tap& tap, Range rows, Visitor visit) const {
    while (!rows.empty()) {
      const i64 x = rows.begin % across_;
      const i64 y = rows.begin / across_;
      const i64 width = std::min(across_ - x, rows.size());
      const i64 height = width == across_ ? rows.size() / across_ : 1;
      wrap(regionOf(tap, {x, x + width}, {y, y + height}), visit);
      rows.begin += width * height;
    }
  }

 private:
  // The first pixel and the number of them, leaving out the positions that put the tap in the padding.
  static std::pair<i64, i64> pixelsOn(const FilterAxis& axis, i64 tap, Range positions) {
    const i64 shift = tap * axis.dilation - axis.padBefore;
    const Range inside =
        positions & Range{-floorDivide(shift, axis.step), floorDivide(axis.size - 1 - shift, axis.step) + 1};
    return {inside.begin * axis.step + shift, inside.size()};
  }

  Region regionOf(const Tap& tap, Range xs, Range ys) const {
    const auto [x, width] = pixelsOn(load_.x, tap.index % load_.x.filter, xs);
    const auto [y, height] = pixelsOn(load_.y, tap.index / load_.x.filter, ys);
    const i64 rowBytes = load_.x.size * tap.pixelBytes;
    const Address first = load_.src + scaled(tap.plane, planeBytes_) + y * rowBytes + x * tap.pixelBytes;
    return {static_cast<i64>(first.offset),
            tap.pixelBytes,
            {{width, load_.x.step * tap.pixelBytes},
             {height, load_.y.step * rowBytes},
             {tap.planes, planeBytes_}}};
  }

  template <class Visitor>
  void wrap(const Region& region, Visitor& visit) const {
    const i64 boundary = load_.boundary;
    if (load_.src.offset >= load_.boundary) return visit(region);
    region.clip({0, boundary}, visit);
    region.clip({boundary, Region::kFar}, [&](const Region& beyond) { visit(beyond.shifted(-boundary)); });
  }

  Load3d load_;
  i64 taps_;
  i64 across_;
  i64 planeBytes_;
};

void requireLegal(const Load3d& load, Footprint& footprint) {
  const u64 c0 = elementsPerBlock(load.type);
  for (const FilterAxis& axis : {load.x, load.y}) {
    footprint.require(axis.filter > 0 && axis.dilation > 0 && axis.step > 0 && axis.step < 64,
                      "a filter size and dilation of at least 1, and strides from 1 to 63");
  }
  footprint.require(load.positions() > 0, "a padded feature map that is at least as large as the filter");
  footprint.require(load.channels % c0 == 0 || load.lastPixelBytes() > 0,
                    "a channel count whose remainder in the last plane is a power of two from 4 up");
  footprint.require(load.firstColumn % c0 == 0, "a first column that starts a fractal");
  footprint.require(load.columns % c0 == 0 || roundUp(load.firstColumn + load.columns, c0) >=
                                                  static_cast<u64>(scaled(load.channels, load.taps())),
                    "whole fractals of columns, except in the last fractal of the matrix");
  footprint.require(load.rows % kFractalRows == 0 || bitsOf(load.type) == 32 ||
                        roundUp(load.firstRow + load.rows, kFractalRows) >= load.positions(),
                    "a multiple of 16 rows, except in the last fractal of the matrix");
}

// Where an element of the unrolled matrix lands.
Address destinationOf(const Load3d& load, u64 row, u64 column) {
  if (load.transpose) std::swap(row, column);
  const u64 c0 = elementsPerBlock(load.type);
  return load.dst +
         (row / kFractalRows * load.dstRowPitch + column / c0 * load.dstGroupPitch) * kFractalBytes +
         row % kFractalRows * kBlockBytes + column % c0 * bitsOf(load.type) / 8;
}

i64 columnsOfPixel(const Load3d& load, i64 bytes, i64 column) {
  const i64 columns = 8 * bytes / bitsOf(load.type);
  return load.transpose ? std::min(columns, static_cast<i64>(load.dstRows()) * kFractalRows - column)
                        : columns;
}

void padPixel(const Load3d& load, Flow& flow, i64 bytes, i64 row, i64 column) {
  for (i64 i = 0; i < columnsOfPixel(load, bytes, column); ++i)
    flow.pad(destinationOf(load, row, column + i), bytesOf(load.type));
}

void tracePixel(const Load3d& load, Flow& flow, Range pixel, i64 row, i64 column) {
  const Address src{load.src.space, static_cast<u64>(pixel.begin)};
  if (!load.transpose) return flow.copy(destinationOf(load, row, column), src, pixel.size());
  if (!flow.undefined(src, pixel.size())) return;
  const i64 width = bitsOf(load.type);
  const i64 columns = columnsOfPixel(load, pixel.size(), column);
  for (i64 i = 0; i < columns; ++i)
    flow.copy(destinationOf(load, row, column + i), src + i * width / 8, bytesOf(load.type));
}

}  // namespace

// A fractal that the window only partly covers counts as written.
void describe(const Load3d& load, Footprint& footprint) {
  if (load.dstRows() == 0 || load.dstGroups() == 0) return;
  requireLegal(load, footprint);
  if (load.x.padBefore + load.x.padAfter + load.y.padBefore + load.y.padAfter > 0)
    footprint.sampled.filler = Register::Padding;
  const FeatureMap map(load);
  const Footprint::Builder source = footprint.reads(load.src);
  for (i64 repeat = 0; repeat < load.repeats && map.workable(); ++repeat) {
    const Window window = map.windowOf(repeat);
    map.forEachTap(window.groups, [&](const Tap& tap) {
      map.forEachRegion(tap, window.rows, [&source](const Region& region) { source.add(region); });
    });
  }
  const std::array loops = {Loop{static_cast<i64>(load.dstRows()), 0, fractals(load.dstRowPitch)},
                            Loop{static_cast<i64>(load.dstGroups()), 0, fractals(load.dstGroupPitch)}};
  addTurns(footprint.writes(load.dst), 0, kFractalBytes, loops, &Loop::dstPitch);
}

void trace(const Load3d& load, Flow& flow) {
  const FeatureMap map(load);
  for (i64 repeat = 0; repeat < load.repeats && map.workable(); ++repeat) {
    const auto [rows, groups] = map.windowOf(repeat);
    const i64 rowShift = (load.repeatsColumns ? 0 : repeat * load.rows) - rows.begin;
    const i64 groupShift = (load.repeatsColumns ? repeat * groups.size() : 0) - groups.begin;
    for (i64 group = groups.begin; group < groups.end; ++group) {
      map.forEachTap({group, group + 1}, [&](const Tap& tap) {
        const i64 column = 8 * (blocks(group + groupShift) + tap.offsetInGroup) / bitsOf(load.type);
        for (i64 row = rows.begin; row < rows.end; ++row) {
          bool inside = false;
          map.forEachRegion(tap, {row, row + 1}, [&](const Region& pixel) {
            inside |= !pixel.empty();
            if (!pixel.empty()) tracePixel(load, flow, pixel.span(), row + rowShift, column);
          });
          if (!inside && flow.fillerUnset) padPixel(load, flow, tap.pixelBytes, row + rowShift, column);
        }
      });
    }
  }
}

}  // namespace npusan
