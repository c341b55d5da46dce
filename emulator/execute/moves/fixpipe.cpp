// The ways into and out of L0C.
#include "emulator/execute/moves.h"
#include "emulator/execute/moves/converter.h"
#include "emulator/execute/moves/sweep.h"

namespace npusan::model {
namespace {

constexpr u64 kSumBytes = 4;
constexpr u64 kLineBytes = kLineElements * kSumBytes;

// Takes a rectangle of L0C to one core's destination.
class Drain {
 public:
  Drain(Core& core, Core& target, const Fixpipe& copy, const Converter& converter, u64 top, u64 left)
      : core_(&core),
        target_(&target),
        copy_(copy),
        converter_(&converter),
        top_(top),
        left_(left),
        rows_(copy.sharing == Sharing::HalfTheRows ? copy.rows / 2 : copy.rows),
        columns_(copy.sharing == Sharing::HalfTheColumns ? copy.columns / 2 : copy.columns),
        sums_(kSumBytes * (std::max(rows_, columns_) + 4 * kLineElements)),
        results_(sums_.size()),
        secondStage_(core, copy.post, Space::FB, 0),
        staged_(copy.hasSecondStage() ? sums_.size() : 0) {}

  void run() {
    const Step matrices{copy_.matrices, bytesOf(copy_.dstMatrixPitch)};
    switch (copy_.layout) {
      case ResultLayout::NZ: return writeGroups();
      case ResultLayout::ND:
        return sweep(*target_, copy_.dst, bytesOf(columns_), {matrices, {rows_, bytesOf(copy_.dstPitch)}},
                     [this](Address to, u64 matrix, u64 row) { writeRow(to, matrix, row); });
      case ResultLayout::DN:
        return sweep(*target_, copy_.dst, bytesOf(rows_), {matrices, {columns_, bytesOf(copy_.dstPitch)}},
                     [this](Address to, u64 matrix, u64 column) { writeColumn(to, matrix, column); });
    }
  }

 private:
  u64 bytesOf(u64 elements) const { return elements * bitsOf(copy_.resultType()) / 8; }

  void convert(const u8* sums, u64 count, u64 column, u64 columnStep = 1) {
    if (!copy_.hasSecondStage()) return converter_->convert(results_.data(), sums, count, column, columnStep);
    converter_->convert(staged_.data(), sums, count, column, columnStep);
    secondStage_.convert(results_.data(), staged_.data(), count);
  }

  Address sourceOf(u64 matrix, u64 row, u64 column) const {
    column += left_;
    const u64 line = matrix * copy_.srcMatrixPitch + column / kLineElements * copy_.srcGroupPitch +
                     (top_ + row) * copy_.srcRowPitch;
    return copy_.src + line * kLineBytes + column % kLineElements * kSumBytes;
  }

  // `first` starts a line.
  void readRow(u64 matrix, u64 row, u64 first, u64 count) {
    for (u64 i = 0; i < count; i += kLineElements) {
      core_->read(sourceOf(matrix, row, first + i), &sums_[i * kSumBytes],
                  std::min<u64>(kLineElements, count - i) * kSumBytes);
    }
  }

  void writeRow(Address to, u64 matrix, u64 row) {
    readRow(matrix, row, 0, columns_);
    convert(sums_.data(), columns_, left_);
    target_->write(to, results_.data(), bytesOf(columns_), copy_.atomic);
  }

  void writeColumn(Address to, u64 matrix, u64 column) {
    for (u64 row = 0; row < rows_; ++row)
      core_->read(sourceOf(matrix, row, column), &sums_[row * kSumBytes], kSumBytes);
    convert(sums_.data(), rows_, left_ + column, 0);
    target_->write(to, results_.data(), bytesOf(rows_), copy_.atomic);
  }

  // Narrow results make wider groups, so that a row fills a block. An 8-bit group left over stays narrow.
  void writeGroups() {
    const u64 width = bitsOf(copy_.resultType());
    const u64 usual =
        copy_.splitGroups ? kLineElements / 2 : std::max<u64>(kLineElements, 8 * kBlockBytes / width);
    const u64 pitch = infoOf(core_->state.chip).nzPitchInElements ? bytesOf(copy_.dstPitch)
                                                                  : u64{copy_.dstPitch} * kBlockBytes;
    sweep(*target_, copy_.dst, rows_ * bytesOf(usual), {{ceilDiv(columns_, usual), pitch}},
          [&](Address to, u64 group) {
            const u64 first = group * usual;
            const u64 count = std::min(usual, columns_ - first);
            const u64 skipped = first % kLineElements;
            const u64 rowBytes = bytesOf(width == 8 ? roundUp(count, kLineElements) : usual);
            std::fill_n(results_.begin(), rowBytes, 0);
            for (u64 row = 0; row < rows_; ++row) {
              readRow(0, row, first - skipped, roundUp(count, kLineElements));
              convert(&sums_[skipped * kSumBytes], count, left_ + first);
              target_->write(to + row * rowBytes, results_.data(), rowBytes, copy_.atomic);
            }
          });
  }

  Core* core_;
  Core* target_;
  Fixpipe copy_;
  const Converter* converter_;
  u64 top_;
  u64 left_;
  u64 rows_;
  u64 columns_;
  std::vector<u8> sums_;
  std::vector<u8> results_;
  Converter secondStage_;
  std::vector<u8> staged_;
};

}  // namespace

void execute(Core& core, const Fixpipe& copy) {
  if (copy.conversion.to == Type::Void || copy.matrices == 0 || copy.rows == 0) return;
  const Converter converter(core, copy.conversion, Space::FB, copy.columns);
  const auto drain = [&](Owner owner, u64 top, u64 left) {
    if (Core* target = ownerOf(core, owner)) Drain(core, *target, copy, converter, top, left).run();
  };
  drain(copy.dstOwner, 0, 0);
  if (copy.sharing == Sharing::HalfTheRows) drain(Owner::Vector1, copy.rows / 2, 0);
  if (copy.sharing == Sharing::HalfTheColumns) drain(Owner::Vector1, 0, copy.columns / 2);
}

void execute(Core& core, const ConvReluCopy& copy) {
  if (copy.conversion.to == Type::Void || copy.length == 0) return;
  const Converter converter(core, copy.conversion, Space::UB, u64{copy.bursts} * kLineElements);
  const u64 lines = copy.linesPerBurst();
  const u64 srcLine = kLineElements * bytesOf(copy.conversion.from);
  const u64 dstLine = kLineElements * bytesOf(copy.conversion.to);
  const auto gapOf = [](Address side, u64 gap, u64 line) {
    return gap * (side.space == Space::L0C ? kFractalRows * line : kBlockBytes);
  };
  const bool depthwise = copy.shape == BurstShape::Depthwise;
  const u64 slot = depthwise ? dstLine / 2 : copy.byteStore == ByteStore::Packed ? dstLine : kBlockBytes;
  const u64 srcPitch = lines * srcLine + gapOf(copy.src, copy.srcGap, srcLine);
  const u64 dstPitch = lines * slot + gapOf(copy.dst, copy.dstGap, dstLine);
  const Address dst = copy.dst + (copy.byteStore == ByteStore::SecondHalf && !depthwise ? dstLine : 0);
  sweep(core, dst, slot, {{depthwise && copy.bursts > 0 ? 1U : copy.bursts, dstPitch}, {lines, slot}},
        [&](Address to, u64 burst, u64 line) {
          u8 in[kLineBytes];
          u8 out[kLineBytes];
          core.read(copy.src + burst * srcPitch + line * srcLine, in, srcLine);
          converter.convert(out, in, kLineElements, burst * kLineElements);
          core.write(to, out, depthwise ? slot : dstLine);
          if (depthwise) core.write(to + dstPitch, out + slot, slot);
        });
}

void execute(Core& core, const LineBroadcast& copy) {
  const Converter converter(core, {.from = copy.srcType, .to = copy.dstType}, Space::UB, 0);
  const u64 srcLine = kLineElements * bytesOf(copy.srcType);
  const u64 dstLine = kLineElements * bytesOf(copy.dstType);
  const u64 fractal = kFractalRows * dstLine;
  const u64 srcPitch = srcLine * (copy.oneLine ? 1 : copy.length) + u64{copy.srcGap} * kBlockBytes;
  sweep(core, copy.dst, fractal,
        {{copy.bursts, fractal * (copy.length + copy.dstGap)}, {copy.length, fractal}},
        [&](Address to, u64 burst, u64 line) {
          u8 in[kLineBytes];
          u8 out[kLineBytes];
          core.read(copy.src + burst * srcPitch + (copy.oneLine ? 0 : line * srcLine), in, srcLine);
          converter.convert(out, in, kLineElements);
          for (u64 row = 0; row < kFractalRows; ++row) core.write(to + row * dstLine, out, dstLine);
        });
}

}  // namespace npusan::model
