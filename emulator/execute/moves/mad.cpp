// The cube's multiply. Both inputs are unpacked once, to floats or to wrapping integers.
#include <cmath>
#include <utility>

#include "emulator/execute/moves.h"
#include "emulator/execute/moves/numbers.h"
#include "emulator/execute/moves/sweep.h"
#include "emulator/numbers/numbers.h"

namespace npusan::model {
namespace {

static_assert(kPanelColumns == kLineElements);

template <class Value>
const CubeKernels<Value>& cubeKernels() {
  if constexpr (std::is_same_v<Value, float>) {
    return kernels().floatCube;
  } else {
    return kernels().integerCube;
  }
}

// Hands out a core's scratch bytes, which hold whatever the last instruction left.
template <class Value>
class Scratch {
 public:
  Scratch(Core& core, const Mad& mad) {
    // A, B, a sparse B before it is spread, and a panel. A row is padded to at most two groups of 64
    // elements.
    const u64 rows = roundUp(mad.m, kFractalRows) + kPanelColumns +
                     roundUp(mad.n, kFractalRows) * (mad.kind == MadKind::Sparse ? 2 : 1);
    const u64 bytes = rows * roundUp(mad.k, 128) * sizeof(Value) + kCacheLineBytes;
    if (core.scratch.size() < bytes) core.scratch.resize(bytes);
    u8* start = core.scratch.data();
    next_ = reinterpret_cast<Value*>(start + -std::bit_cast<u64>(start) % kCacheLineBytes);
  }

  std::span<Value> take(u64 count) { return {std::exchange(next_, next_ + count), count}; }

 private:
  Value* next_;
};

// A as it is, or B transposed: either way a row runs along k. Padding rows are zero.
template <class Value>
struct Input {
  Input(Scratch<Value>& scratch, u64 rowCount, u64 depth)
      : rows(rowCount), pitch(depth), values(scratch.take(roundUp(rows, kFractalRows) * pitch)) {
    std::ranges::fill(values.subspan(rows * pitch), 0);
  }
  Value* row(u64 index) { return values.data() + index * pitch; }

  u64 rows;
  u64 pitch;
  std::span<Value> values;
};

// Pitches count fractals.
template <class Value>
Input<Value> readFractals(Core& core, Scratch<Value>& scratch, Address start, Type type, u64 rows, u64 depth,
                          u64 rowPitch, u64 groupPitch) {
  const u64 c0 = elementsPerBlock(type);
  const bool hostHasType =
      std::is_same_v<Value, float> ? isFloating(type) : type == Type::S8 || type == Type::U8;
  Input<Value> input(scratch, rows, roundUp(depth, c0));
  u8 staged[kFractalBytes];
  for (u64 top = 0; top < rows; top += kFractalRows) {
    const u64 height = std::min<u64>(kFractalRows, rows - top);
    for (u64 group = 0; group * c0 < depth; ++group) {
      const Address address = start + (top / kFractalRows * rowPitch + group * groupPitch) * kFractalBytes;
      const u8* fractal = core.view(address, kFractalBytes, false);
      if (fractal == nullptr) core.read(address, staged, kFractalBytes), fractal = staged;
      if (hostHasType) {
        cubeKernels<Value>().unpackRows(type, fractal, height, input.row(top) + group * c0, input.pitch);
        continue;
      }
      for (u64 i = 0; i < height; ++i)
        unpack(type, fractal + i * kBlockBytes, std::span(input.row(top + i) + group * c0, c0));
    }
  }
  return input;
}

template <class Value>
Input<Value> readA(Core& core, Scratch<Value>& scratch, const Mad& mad) {
  if (mad.vectorA) {
    Input<Value> a(scratch, 1, mad.k);
    std::vector<u8> bytes(ceilDiv(u64{mad.k} * bitsOf(mad.aType), 8));
    core.read(mad.a, bytes.data(), bytes.size());
    unpack(mad.aType, bytes.data(), std::span(a.row(0), mad.k));
    return a;
  }
  if (infoOf(core.state.chip).l0aIsColumnMajor)
    return readFractals(core, scratch, mad.a, mad.aType, mad.m, mad.k, 1, ceilDiv(mad.m, kFractalRows));
  const u64 groups = roundUp(ceilDiv(mad.k, elementsPerBlock(mad.aType)), mad.evenGroups ? 2 : 1);
  return readFractals(core, scratch, mad.a, mad.aType, mad.m, mad.k, groups, 1);
}

// Two weights stand for four. The first index picks among the first three, and the second among the last.
template <class Value>
Input<Value> spread(const Core& core, Scratch<Value>& scratch, const Mad& mad, Input<Value> packed) {
  Input<Value> b(scratch, mad.n, 2 * packed.pitch);
  std::ranges::fill(b.values, 0);
  for (u64 j = 0; j < mad.n; ++j) {
    for (u64 p = 0; p < ceilDiv(mad.k, 2); ++p) {
      const u64 weight =
          mad.b.offset + (p / kBlockBytes * roundUp(mad.n, kFractalRows) + j) * kBlockBytes + p % kBlockBytes;
      const u8 indices = weight / 4 < core.sparseIndices.size() ? core.sparseIndices[weight / 4] : 0;
      const u64 place = std::min<u64>((indices >> 2 * (p % 4) & 3U) + p % 2, 3);
      b.row(j)[p / 2 * 4 + place] += packed.row(j)[p];
    }
  }
  return b;
}

template <class Value>
Input<Value> readB(Core& core, Scratch<Value>& scratch, const Mad& mad) {
  const bool sparse = mad.kind == MadKind::Sparse;
  auto b = readFractals(core, scratch, mad.b, mad.bType, mad.n, sparse ? ceilDiv(mad.k, 2) : mad.k, 1,
                        ceilDiv(mad.n, kFractalRows));
  return sparse ? spread(core, scratch, mad, b) : b;
}

// Scales are powers of two, in tiles of two for each row, at a sixteenth of the input's address.
void applyScales(Core& core, Space space, Address data, u64 tileRows, u64 depth, Input<float>& input) {
  constexpr u64 kRun = 32;
  const u64 tiles = ceilDiv(depth, 2 * kRun);
  std::vector<u8> scales(roundUp(input.rows, tileRows) * tiles * 2);
  core.read({space, data.offset / 16}, scales.data(), scales.size());
  for (u64 i = 0; i < input.rows; ++i) {
    for (u64 p = 0; p < depth; ++p) {
      const u8 scale =
          scales[((i / tileRows * tiles + p / kRun / 2) * tileRows + i % tileRows) * 2 + p / kRun % 2];
      input.row(i)[p] = scale == 0xFF ? NAN : std::ldexp(input.row(i)[p], scale - 127);
    }
  }
}

void roundToHf32(Chip chip, Hf32 mode, Input<float>& input) {
  const u32 dropped = 23 - infoOf(chip).hf32MantissaBits;
  if (mode == Hf32::Off || dropped == 0) return;
  for (float& value : input.values) {
    if (std::isnan(value)) continue;
    const auto word = std::bit_cast<u32>(value);
    const bool tieGoesDown = mode == Hf32::TiesToEven && !bit(word, dropped);
    value =
        std::bit_cast<float>((word + (1U << (dropped - 1)) - (tieGoesDown ? 1 : 0)) >> dropped << dropped);
  }
}

// Gives `accumulate` the sums of 16 columns of C, which start as the addend.
template <class Value, class Accumulate>
void updateColumns(Core& core, const Mad& mad, Address c, const Value* bias, Accumulate accumulate) {
  const u64 count = roundUp(mad.m, kFractalRows) * kLineElements;
  const u64 bytes = count * bytesOf(mad.cType);
  const bool adds = mad.addend == Addend::Result;
  u8* sums = mad.cType != Type::F16 ? core.viewUnwatched(c, bytes, true) : nullptr;
  std::vector<Value> staged(sums == nullptr ? count : 0);
  std::vector<u8> stored(sums == nullptr ? bytes : 0);
  if (sums == nullptr) {
    sums = bytesAt(staged.data());
    if (adds) core.read(c, stored.data(), bytes), unpack(mad.cType, stored.data(), staged);
  }
  for (u64 i = 0; i < count && !adds; i += kLineElements)
    std::memcpy(sums + i * sizeof(Value), bias, kLineElements * sizeof(Value));
  accumulate(sums);
  if (staged.empty()) return;
  if (mad.cType == Type::F16) kernels().narrowFloats(sums, count, {Type::F16}, stored.data());
  core.write(c, mad.cType == Type::F16 ? stored.data() : sums, bytes);
}

template <class Value>
void multiply(Core& core, const Mad& mad) {
  Scratch<Value> scratch(core, mad);
  Input<Value> a = readA(core, scratch, mad);
  Input<Value> b = readB(core, scratch, mad);
  if constexpr (std::is_same_v<Value, float>) {
    roundToHf32(core.state.chip, mad.hf32, a);
    roundToHf32(core.state.chip, mad.hf32, b);
    if (mad.kind == MadKind::Scaled) {
      applyScales(core, Space::L0A_MX, mad.a, mad.vectorA ? 1 : kFractalRows, mad.k, a);
      applyScales(core, Space::L0B_MX, mad.b, kFractalRows, mad.k, b);
    }
  }
  std::vector<Value> bias(roundUp(mad.n, kLineElements));
  if (mad.addend == Addend::Bias) core.read(mad.bias, bias.data(), mad.n * sizeof(Value));

  const CubeKernels<Value>& kernel = cubeKernels<Value>();
  Value* panel = scratch.take(b.pitch * kPanelColumns).data();
  // Two numbers with 11 bits or fewer and a narrow range have a product that a float holds.
  const bool exact = mad.kind != MadKind::Scaled && (mad.aType == Type::F16 || bitsOf(mad.aType) <= 8) &&
                     (mad.bType == Type::F16 || bitsOf(mad.bType) <= 8);
  const u64 columnsBytes = roundUp(mad.m, kFractalRows) * kLineElements * bytesOf(mad.cType);
  sweep(core, mad.c, columnsBytes, {{ceilDiv(mad.n, kLineElements), columnsBytes}},
        [&](Address to, u64 group) {
          kernel.makePanel(b.row(group * kLineElements), b.pitch, panel);
          updateColumns(core, mad, to, &bias[group * kLineElements], [&](u8* sums) {
            kernel.multiply({sums, a.row(0), a.pitch, panel, roundUp(mad.m, 4), mad.k, exact});
          });
        });
}

}  // namespace

void execute(Core& core, const Mad& mad) {
  const auto [least, most] = std::minmax({mad.m, mad.k, mad.n});
  if (least == 0 || most > Mad::kMaxExtent) return;
  isInteger(mad.cType) ? multiply<u32>(core, mad) : multiply<float>(core, mad);
}

}  // namespace npusan::model
