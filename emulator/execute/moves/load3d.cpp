// The load that unrolls a feature map for a convolution.
#include "emulator/execute/moves.h"
#include "emulator/execute/moves/numbers.h"
#include "emulator/execute/moves/sweep.h"

namespace npusan::model {
namespace {

// The matrix that the instruction delivers, before any transposing, with its repeats side by side.
class Unrolled {
 public:
  Unrolled(Core& core, const Load3d& load)
      : core_(&core),
        load_(load),
        positions_(load.taps() == 0 ? 0 : load.positions()),
        positionsPerRow_(load.x.positions()),
        groupsPerRepeat_(ceilDiv(load.columns, elementsPerBlock(load.type))) {
    repeatPattern(padding_, kBlockBytes, load.pattern);
  }

  void read(u64 row, u64 group, u8* block) const {
    std::memcpy(block, padding_, kBlockBytes);
    if (row >= load_.allRows() || group >= groupsPerRepeat_ * (load_.repeatsColumns ? load_.repeats : 1))
      return;
    const u64 position =
        load_.firstRow + row / load_.rows * load_.repeatStep * kFractalRows + row % load_.rows;
    group = load_.firstColumn / elementsPerBlock(load_.type) + group / groupsPerRepeat_ * load_.repeatStep +
            group % groupsPerRepeat_;
    if (position >= positions_) return;
    const u64 taps = load_.taps();
    const u64 plane = std::min(group / taps, load_.fullPlanes());
    const u64 pixelBytes = plane < load_.fullPlanes() ? kBlockBytes : load_.lastPixelBytes();
    if (pixelBytes == 0) return;
    u64 tap = (group - plane * taps) * (kBlockBytes / pixelBytes);
    for (u64 at = 0; at < kBlockBytes && tap < taps; at += pixelBytes, ++tap) {
      const u64 x = coordinate(load_.x, position % positionsPerRow_, tap % load_.x.filter);
      const u64 y = coordinate(load_.y, position / positionsPerRow_, tap / load_.x.filter);
      if (x >= load_.x.size || y >= load_.y.size) continue;
      Address pixel =
          load_.src + plane * load_.y.size * load_.x.size * kBlockBytes + (y * load_.x.size + x) * pixelBytes;
      if (load_.src.offset < load_.boundary && pixel.offset >= load_.boundary) pixel.offset -= load_.boundary;
      core_->read(pixel, block + at, pixelBytes);
    }
  }

 private:
  // In the padding before the map it wraps to a huge value.
  static u64 coordinate(const FilterAxis& axis, u64 position, u64 tap) {
    return position * axis.step + tap * axis.dilation - axis.padBefore;
  }

  Core* core_;
  Load3d load_;
  u64 positions_;
  u64 positionsPerRow_;
  u64 groupsPerRepeat_;
  u8 padding_[kBlockBytes];
};

}  // namespace

void execute(Core& core, const Load3d& load) {
  const Unrolled matrix(core, load);
  const u32 width = bitsOf(load.type);
  const u64 c0 = elementsPerBlock(load.type);
  u8 fractal[kFractalBytes] = {};
  const auto gather = [&](u64 down, u64 across) {
    for (u64 i = 0; i < kFractalRows; ++i)
      matrix.read(down * kFractalRows + i, across, fractal + i * kBlockBytes);
  };
  const auto gatherTransposed = [&](u64 down, u64 across) {
    u8 block[kBlockBytes];
    for (u64 j = 0; j < c0; ++j) {
      for (u64 i = 0, column = down * kFractalRows; i < kFractalRows; ++i, ++column) {
        if (i == 0 || column % c0 == 0) matrix.read(across * c0 + j, column / c0, block);
        setElement(fractal, i * c0 + j, width, elementAt(block, column % c0, width));
      }
    }
  };
  sweep(core, load.dst, kFractalBytes,
        {{load.dstRows(), u64{load.dstRowPitch} * kFractalBytes},
         {load.dstGroups(), u64{load.dstGroupPitch} * kFractalBytes}},
        [&](Address to, u64 down, u64 across) {
          load.transpose ? gatherTransposed(down, across) : gather(down, across);
          core.write(to, fractal, kFractalBytes);
        });
}

}  // namespace npusan::model
