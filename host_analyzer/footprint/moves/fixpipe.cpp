// The ways into and out of L0C.
#include "host_analyzer/footprint/moves.h"
#include "host_analyzer/footprint/moves/strided.h"

namespace npusan {
namespace {

constexpr i64 kSumBytes = 4;
constexpr i64 lines(i64 count) { return count * kLineElements * kSumBytes; }

Address factorsOf(const Conversion& conversion, Space space) { return {space, conversion.factor}; }
Address slopesOf(const Conversion& conversion) { return {Space::FB_RELU, conversion.slope}; }

void describeTables(const Conversion& conversion, Space factorSpace, i64 columns, Footprint& footprint) {
  footprint.require(conversion.to != Type::Void, "a conversion mode that this chip has");
  footprint.require(conversion.activation != Activation::Reserved, "a ReLU mode from 0 to 3");
  if (conversion.scaling == Scaling::PerColumn)
    footprint.reads(factorsOf(conversion, factorSpace)).add(0, columns * conversion.factorBytes());
  if (conversion.activation == Activation::LeakyReluPerColumn)
    footprint.reads(slopesOf(conversion)).add(0, columns * kSumBytes);
}

// An undefined entry that a column's results depend on. Its size is 0 if there is none.
std::pair<Address, i64> undefinedEntry(const Conversion& conversion, Space factorSpace, i64 column,
                                       Flow& flow) {
  const i64 size = conversion.factorBytes();
  const Address factor = factorsOf(conversion, factorSpace) + column * size;
  if (conversion.scaling == Scaling::PerColumn && flow.undefined(factor, size)) return {factor, size};
  const Address slope = slopesOf(conversion) + column * kSumBytes;
  const bool sloped = conversion.activation == Activation::LeakyReluPerColumn;
  return {slope, sloped && flow.undefined(slope, kSumBytes) ? kSumBytes : 0};
}

// What one core receives.
class Result {
 public:
  Result(const Fixpipe& copy, Chip chip)
      : rows(copy.sharing == Sharing::HalfTheRows ? copy.rows / 2 : copy.rows),
        columns(copy.sharing == Sharing::HalfTheColumns ? copy.columns / 2 : copy.columns),
        layout_(copy.layout),
        type_(copy.resultType()),
        groupColumns_(copy.splitGroups ? 8 : std::max(kLineElements, elementsPerBlock(type_))),
        pitch_(layout_ == ResultLayout::NZ && !infoOf(chip).nzPitchInElements
                   ? blocks(copy.dstPitch)
                   : bytesIn(copy.dstPitch, type_)),
        matrices_{copy.matrices, 0, bytesIn(copy.dstMatrixPitch, type_)} {}

  i64 lineBytes() const { return bytesIn(layout_ == ResultLayout::ND ? columns : rows, type_); }

  void addTo(const Footprint::Builder& operand) const {
    if (layout_ != ResultLayout::NZ) {
      const Loop each{layout_ == ResultLayout::ND ? rows : columns, 0, pitch_};
      return addTurns(operand, 0, lineBytes(), std::array{each, matrices_}, &Loop::dstPitch);
    }
    const i64 last = lastGroup();
    if (columns > 0)
      operand.add(0, rows * rowBytesIn(0), {{last, pitch_}}).add(last * pitch_, rows * rowBytesIn(last));
  }

  i64 offsetOf(i64 matrix, i64 row, i64 column) const {
    const auto bytesBefore = [this](i64 element) { return element * bitsOf(type_) / 8; };
    const i64 start = matrix * matrices_.dstPitch;
    if (layout_ == ResultLayout::ND) return start + row * pitch_ + bytesBefore(column);
    if (layout_ == ResultLayout::DN) return start + column * pitch_ + bytesBefore(row);
    const i64 group = column / groupColumns_;
    return group * pitch_ + row * rowBytesIn(group) + bytesBefore(column % groupColumns_);
  }

  i64 rows;
  i64 columns;

 private:
  i64 lastGroup() const { return (columns - 1) / groupColumns_; }

  // 8-bit lines pair up to fill a block, and one left over stays alone.
  i64 rowBytesIn(i64 group) const {
    const bool alone = bitsOf(type_) == 8 && columns - group * groupColumns_ <= kLineElements;
    return bytesIn(alone ? kLineElements : groupColumns_, type_);
  }

  ResultLayout layout_;
  Type type_;
  i64 groupColumns_;
  i64 pitch_;
  Loop matrices_;
};

void requireLegal(const Fixpipe& copy, const Result& result, Footprint& footprint) {
  const bool anyShape = !infoOf(footprint.chip).fixpipeLimitsShapes;
  const bool nibbles = bitsOf(copy.resultType()) == 4;
  footprint.require(copy.columns <= 4095, "at most 4095 columns");
  footprint.require(copy.unitFlag != UnitFlag::Reserved, "a unit flag of 0, 2 or 3");
  // The vendor's pages also forbid a unit flag with split channels, but its Matmul API uses one.
  if (copy.splitGroups) {
    footprint.require(copy.columns % 8 == 0, "a multiple of 8 columns to split channels");
    footprint.require(anyShape || copy.dst.space == Space::GM, "a destination in GM to split channels");
  } else if (copy.layout == ResultLayout::NZ) {
    footprint.require(copy.columns % kLineElements == 0, "a multiple of 16 columns in the NZ layout");
    footprint.require(!nibbles || anyShape || copy.columns % 64 == 0,
                      "a multiple of 64 columns for 4-bit NZ results");
  } else {
    const i64 line = copy.layout == ResultLayout::ND ? result.columns : result.rows;
    footprint.require(!nibbles || (line | copy.dstPitch | copy.dstMatrixPitch) % 2 == 0,
                      "lines and pitches of whole bytes for 4-bit results");
    footprint.require(anyShape || copy.rows <= 8192, "at most 8192 rows in the ND layout");
    footprint.require(copy.dst.space != Space::UB || result.lineBytes() % kBlockBytes == 0,
                      "lines that are a multiple of 32 bytes long in UB");
    footprint.require(copy.srcRowPitch > 0, "a source row pitch above 0 in CHANNEL_PARA");
    footprint.require(copy.srcRowPitch == 1 || copy.unitFlag == UnitFlag::Off,
                      "a source row pitch of 1 to use the unit flag");
  }
  if (copy.sharing == Sharing::Whole) return;
  footprint.require(copy.sharing != Sharing::Reserved && copy.layout != ResultLayout::DN,
                    "a dual mode of 1 or 2, and the NZ or ND layout, to write two cores");
  footprint.require(copy.sharing == Sharing::HalfTheRows ? copy.rows % 2 == 0 : copy.columns % 32 == 0,
                    "an even number of rows, or a multiple of 32 columns, to halve");
}

// The lines of a burst, and the bursts.
struct Bursts {
  explicit Bursts(const ConvReluCopy& copy)
      : srcLine(bytesIn(kLineElements, copy.conversion.from)),
        dstLine(bytesIn(kLineElements, copy.conversion.to)),
        parts(copy.shape == BurstShape::Depthwise ? 2 : 1),
        dstOffset(parts == 1 && copy.byteStore == ByteStore::SecondHalf ? dstLine : 0) {
    const i64 count = copy.linesPerBurst();
    const i64 slot = parts == 1 && copy.byteStore != ByteStore::Packed ? kBlockBytes : dstLine / parts;
    const i64 srcGap = copy.srcGap * (copy.src.space == Space::L0C ? kFractalRows * srcLine : kBlockBytes);
    const i64 dstGap = copy.dstGap * (copy.dst.space == Space::L0C ? kFractalRows * dstLine : kBlockBytes);
    const i64 dstPitch = count * slot + dstGap;
    loops = {{{parts, srcLine / parts, dstPitch},
              {count, srcLine, slot},
              {copy.bursts, count * srcLine + srcGap, dstPitch}}};
  }

  i64 srcLine;
  i64 dstLine;
  i64 parts;  // of a line
  i64 dstOffset;
  std::array<Loop, 3> loops;
};

// An address in L0C starts a fractal.
u32 alignmentOf(Address address, i64 line) {
  return address.space == Space::L0C ? static_cast<u32>(kFractalRows * line) : 0;
}

std::array<Loop, 3> loopsOf(const LineBroadcast& copy) {
  const i64 srcLine = bytesIn(kLineElements, copy.srcType);
  const i64 dstLine = bytesIn(kLineElements, copy.dstType);
  const i64 fractal = kFractalRows * dstLine;
  return {{{kFractalRows, 0, dstLine},
           {copy.length, copy.oneLine ? 0 : srcLine, fractal},
           {copy.bursts, srcLine * (copy.oneLine ? 1 : copy.length) + blocks(copy.srcGap),
            fractal * (copy.length + copy.dstGap)}}};
}

}  // namespace

void describe(const Fixpipe& copy, Footprint& footprint) {
  if (copy.matrices == 0 || copy.rows == 0 || copy.columns == 0) return;
  const Result result(copy, footprint.chip);
  const i64 columns =
      copy.layout == ResultLayout::NZ ? static_cast<i64>(roundUp(copy.columns, kLineElements)) : copy.columns;
  const std::array loops = {Loop{columns / kLineElements, lines(copy.srcGroupPitch)},
                            Loop{copy.rows, lines(copy.srcRowPitch)},
                            Loop{copy.matrices, lines(copy.srcMatrixPitch)}};
  const Footprint::Builder source = footprint.reads(copy.src);
  addTurns(source, 0, lines(1), loops, &Loop::srcPitch);
  addTurns(source, loops[0].count * loops[0].srcPitch, columns % kLineElements * kSumBytes,
           std::span(loops).subspan(1), &Loop::srcPitch);
  describeTables(copy.conversion, Space::FB, copy.columns, footprint);
  if (copy.conversion.scaling == Scaling::Uniform) footprint.sampled.scale = Register::QuantPre;
  if (copy.conversion.activation == Activation::LeakyRelu) footprint.sampled.slope = Register::LreluAlpha;
  requireLegal(copy, result, footprint);
  const auto write = [&](Owner owner) {
    const Footprint::Builder destination =
        footprint.writes(copy.dst, copy.layout == ResultLayout::ND ? 0 : kBlockBytes, copy.atomic);
    destination->owner = owner;
    result.addTo(destination);
  };
  write(copy.dstOwner);
  if (copy.sharing != Sharing::Whole) write(Owner::Vector1);
  footprint.cube.unitFlag = copy.unitFlag;
  if (copy.postProcessed) footprint.unknownOption = "clipping or post-processing";
}

void trace(const Fixpipe& copy, Flow& flow) {
  const Result result(copy, flow.chip);
  const i64 size = bytesOf(copy.resultType());
  i64 budget = kMaxPieces;
  for (i64 first = 0; first < copy.columns; first += kLineElements) {
    const i64 count = std::min<i64>(kLineElements, copy.columns - first);
    std::array<std::pair<Address, i64>, kLineElements> entries;
    for (i64 i = 0; i < count; ++i) entries[i] = undefinedEntry(copy.conversion, Space::FB, first + i, flow);
    const bool spoilt = std::ranges::any_of(entries, [](const auto& entry) { return entry.second > 0; });
    for (i64 turn = 0; turn < i64{copy.matrices} * copy.rows && --budget > 0; ++turn) {
      const i64 matrix = turn / copy.rows;
      const i64 row = turn % copy.rows;
      const Address line =
          copy.src + lines(matrix * copy.srcMatrixPitch + first / kLineElements * copy.srcGroupPitch +
                           row * copy.srcRowPitch);
      if (!spoilt && !flow.undefined(line, count * kSumBytes)) continue;
      flow.dstOwner = row < result.rows && first < result.columns ? copy.dstOwner : Owner::Vector1;
      for (i64 i = 0; i < count; ++i) {
        const Address dst =
            copy.dst + result.offsetOf(matrix, row % result.rows, (first + i) % result.columns);
        const auto [cause, bytes] =
            entries[i].second > 0 ? entries[i] : std::pair{line + i * kSumBytes, kSumBytes};
        flow.mix(dst, size, cause, bytes);
      }
    }
  }
}

void describe(const ConvReluCopy& copy, Footprint& footprint) {
  const Bursts bursts(copy);
  footprint.require(copy.bursts <= 4095, "at most 4095 bursts");
  footprint.require(copy.shape != BurstShape::Depthwise || copy.bursts <= 1, "a single burst");
  footprint.require(copy.byteStore != ByteStore::Reserved, "a store mode from 0 to 2");
  if (copy.length == 0) return;
  addTurns(footprint.reads(copy.src, alignmentOf(copy.src, bursts.srcLine)), 0, bursts.srcLine / bursts.parts,
           bursts.loops, &Loop::srcPitch);
  describeTables(copy.conversion, Space::UB, i64{copy.bursts} * kLineElements, footprint);
  if (copy.conversion.scaling != Scaling::None) footprint.sampled.scale = Register::DeqScale;
  addTurns(footprint.writes(copy.dst, alignmentOf(copy.dst, bursts.dstLine)), bursts.dstOffset,
           bursts.dstLine / bursts.parts, bursts.loops, &Loop::dstPitch);
}

void trace(const ConvReluCopy& copy, Flow& flow) {
  const Bursts bursts(copy);
  const i64 srcSize = bytesOf(copy.conversion.from);
  const i64 dstSize = bytesOf(copy.conversion.to);
  const i64 count = kLineElements / bursts.parts;
  i64 turn = 0;
  forEachTurn(copy.dst + bursts.dstOffset, copy.src, bursts.loops, [&](Address to, Address from) {
    traceConverted(flow, to, dstSize, from, srcSize, count);
    const i64 first =
        turn / bursts.parts / copy.linesPerBurst() * kLineElements + turn % bursts.parts * count;
    for (i64 i = 0; i < count; ++i) {
      const auto [entry, bytes] = undefinedEntry(copy.conversion, Space::UB, first + i, flow);
      if (bytes > 0) flow.mix(to + i * dstSize, dstSize, entry, bytes);
    }
    ++turn;
  });
}

void describe(const LineBroadcast& copy, Footprint& footprint) {
  const std::array<Loop, 3> loops = loopsOf(copy);
  const i64 dstLine = loops[0].dstPitch;
  addTurns(footprint.reads(copy.src), 0, bytesIn(kLineElements, copy.srcType), loops, &Loop::srcPitch);
  addTurns(footprint.writes(copy.dst, alignmentOf(copy.dst, dstLine)), 0, dstLine, loops, &Loop::dstPitch);
}

void trace(const LineBroadcast& copy, Flow& flow) {
  forEachTurn(copy.dst, copy.src, loopsOf(copy), [&](Address to, Address from) {
    traceConverted(flow, to, bytesOf(copy.dstType), from, bytesOf(copy.srcType), kLineElements);
  });
}

}  // namespace npusan
