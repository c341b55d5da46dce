// The cube's multiply. Both inputs are unpacked once, to floats or to wrapping integers.
#include <cmath>

#include "emulator/execute/moves.h"
#include "emulator/execute/moves/numbers.h"
#include "emulator/execute/moves/sweep.h"

namespace npusan::model {
namespace {

// A as it is, or B transposed: either way a row runs along k. Padding rows are zero.
template <class Value>
struct Input {
  Input(u64 rowCount, u64 depth)
      : rows(rowCount), pitch(depth), values(roundUp(rows, kFractalRows) * pitch) {}
  Value* row(u64 index) { return values.data() + index * pitch; }

  u64 rows;
  u64 pitch;
  std::vector<Value> values;
};

// Pitches count fractals.
template <class Value>
Input<Value> readFractals(Core& core, Address start, Type type, u64 rows, u64 depth, u64 rowPitch,
                          u64 groupPitch) {
  const u64 c0 = elementsPerBlock(type);
  Input<Value> input(rows, roundUp(depth, c0));
  u8 fractal[kFractalBytes];
  for (u64 top = 0; top < rows; top += kFractalRows) {
    for (u64 group = 0; group * c0 < depth; ++group) {
      core.read(start + (top / kFractalRows * rowPitch + group * groupPitch) * kFractalBytes, fractal,
                kFractalBytes);
      for (u64 i = 0; i < std::min<u64>(kFractalRows, rows - top); ++i)
        unpack(type, fractal + i * kBlockBytes, std::span(input.row(top + i) + group * c0, c0));
    }
  }
  return input;
}

template <class Value>
Input<Value> readA(Core& core, const Mad& mad) {
  if (mad.vectorA) {
    Input<Value> a(1, mad.k);
    std::vector<u8> bytes(ceilDiv(u64{mad.k} * bitsOf(mad.aType), 8));
    core.read(mad.a, bytes.data(), bytes.size());
    unpack(mad.aType, bytes.data(), std::span(a.row(0), mad.k));
    return a;
  }
  if (infoOf(core.state.chip).l0aIsColumnMajor)
    return readFractals<Value>(core, mad.a, mad.aType, mad.m, mad.k, 1, ceilDiv(mad.m, kFractalRows));
  const u64 groups = roundUp(ceilDiv(mad.k, elementsPerBlock(mad.aType)), mad.evenGroups ? 2 : 1);
  return readFractals<Value>(core, mad.a, mad.aType, mad.m, mad.k, groups, 1);
}

// Two weights stand for four. The first index picks among the first three, and the second among the last.
template <class Value>
Input<Value> spread(const Core& core, const Mad& mad, Input<Value> packed) {
  Input<Value> b(mad.n, 2 * packed.pitch);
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
Input<Value> readB(Core& core, const Mad& mad) {
  const bool sparse = mad.kind == MadKind::Sparse;
  auto b = readFractals<Value>(core, mad.b, mad.bType, mad.n, sparse ? ceilDiv(mad.k, 2) : mad.k, 1,
                               ceilDiv(mad.n, kFractalRows));
  return sparse ? spread(core, mad, std::move(b)) : b;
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

template <class Value>
struct Multiplier {
  using Line [[gnu::vector_size(kLineElements * sizeof(Value))]] = Value;
  static constexpr u64 kRowsAtOnce = 4;

  // Takes 16 columns of B, and keeps them as one line for each step along k.
  void select(Input<Value>& b, u64 firstColumn) {
    for (u64 j = 0; j < kLineElements; ++j) {
      for (u64 p = 0; p < panel.size(); ++p) panel[p][j] = b.row(firstColumn + j)[p];
    }
  }

  // Adds the product of `rows` rows of A and the selected columns to a fractal of C.
  void accumulate(Value* c, const Value* a, u64 pitch, u64 rows) const {
#pragma clang fp contract(on)
    for (u64 top = 0; top < rows; top += kRowsAtOnce) {
      Line sums[kRowsAtOnce] = {};
      for (u64 p = 0; p < panel.size(); ++p) {
#pragma unroll
        for (u64 i = 0; i < kRowsAtOnce; ++i) sums[i] += panel[p] * a[(top + i) * pitch + p];
      }
      for (u64 i = 0; i < kRowsAtOnce * kLineElements; ++i)
        c[top * kLineElements + i] += sums[i / kLineElements][i % kLineElements];
    }
  }

  std::vector<Line> panel;
};

template <class Value>
void multiply(Core& core, const Mad& mad) {
  Input<Value> a = readA<Value>(core, mad);
  Input<Value> b = readB<Value>(core, mad);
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

  constexpr u64 kElements = kFractalRows * kLineElements;
  const u64 fractalBytes = kElements * bytesOf(mad.cType);
  const u64 fractalRows = ceilDiv(mad.m, kFractalRows);
  Multiplier<Value> kernel;
  kernel.panel.resize(mad.k);
  sweep(core, mad.c, fractalBytes,
        {{ceilDiv(mad.n, kLineElements), fractalRows * fractalBytes}, {fractalRows, fractalBytes}},
        [&](Address to, u64 group, u64 down) {
          Value c[kElements];
          u8 stored[sizeof c];
          if (mad.addend == Addend::Result) {
            core.read(to, stored, fractalBytes);
            unpack(mad.cType, stored, c);
          } else {
            for (u64 i = 0; i < kElements; ++i) c[i] = bias[group * kLineElements + i % kLineElements];
          }
          if (down == 0) kernel.select(b, group * kLineElements);
          const u64 top = down * kFractalRows;
          kernel.accumulate(c, a.row(top), a.pitch, std::min<u64>(kFractalRows, mad.m - top));
          if (mad.cType != Type::F16) return core.write(to, c, fractalBytes);
          for (u64 i = 0; i < kElements; ++i) setElement(stored, i, 16, elementOf(Type::F16, c[i]));
          core.write(to, stored, fractalBytes);
        });
}

}  // namespace

void execute(Core& core, const Mad& mad) {
  const auto [least, most] = std::minmax({mad.m, mad.k, mad.n});
  if (least == 0 || most > Mad::kMaxExtent) return;
  isInteger(mad.cType) ? multiply<u32>(core, mad) : multiply<float>(core, mad);
}

}  // namespace npusan::model
