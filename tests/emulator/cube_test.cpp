// The values that the multiply gives, against sums worked out one element at a time.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "emulator/execute/moves.h"
#include "emulator/execute/moves/numbers.h"
#include "recorder/base/names.h"

namespace npusan::model {
namespace {

class Cube {
 public:
  Cube(Chip chip, const Mad& mad)
      : core_(chip, chip == Chip::Ascend310P ? CoreKind::Vector : CoreKind::Cube, gm_), mad_(mad) {
    // Padding gets values too, and must not count.
    scatter(Space::L0A, mad.aType);
    scatter(Space::L0B, mad.bType);
    scatter(Space::L0C, mad.cType);
    scatter(Space::BT, mad.cType);
    for (const Space space : {Space::L0A_MX, Space::L0B_MX}) {
      for (u8& scale : bytesOf(space)) scale = 126 + random_() % 3;
    }
    core_.sparseIndices.resize(bytesOf(Space::L0B).size() / 4);
    for (u8& indices : core_.sparseIndices) indices = std::array{0x00, 0x84, 0x9A, 0x45}[random_() % 4];
  }

  void check() {
    std::vector<double> expected;
    for (u64 i = 0; i < mad_.m; ++i) {
      for (u64 j = 0; j < mad_.n; ++j) {
        double sum = mad_.addend == Addend::Result ? c(i, j) : 0;
        if (mad_.addend == Addend::Bias) sum = at(Space::BT, mad_.cType, j);
        for (u64 p = 0; p < (mad_.kind == MadKind::Sparse ? mad_.k / 2U : mad_.k); ++p)
          sum += product(i, p, j);
        expected.push_back(sum);
      }
    }
    execute(core_, mad_);
    std::vector<double> got(expected.size());
    for (u64 i = 0; i < got.size(); ++i) got[i] = c(i / mad_.n, i % mad_.n);
    EXPECT_EQ(got, expected) << nameOf(mad_.aType) << " on " << nameOf(core_.state.chip)
                             << ", m = " << mad_.m;
  }

 private:
  std::span<u8> bytesOf(Space space) {
    const Window window = core_.windowNear({space, 0});
    return {window.bytes, window.end};
  }

  // Small whole numbers, so that every sum is exact.
  void scatter(Space space, Type type) {
    const std::span<u8> bytes = bytesOf(space);
    for (u64 i = 0; i < 8 * std::min<u64>(bytes.size(), 16384) / bitsOf(type); ++i) {
      const int value = static_cast<int>(random_() % 7) - 3;
      const bool raw = isInteger(type) || bitsOf(type) == 4;
      setElement(bytes.data(), i, bitsOf(type), raw ? value : elementOf(type, static_cast<float>(value)));
    }
  }

  double at(Space space, Type type, u64 index) {
    const u32 element = elementAt(bytesOf(space).data(), index, bitsOf(type));
    if (type == Type::U8) return element;
    const u32 spare = 32 - bitsOf(type);
    return isInteger(type) ? static_cast<double>(static_cast<i32>(element << spare) >> spare)
                           : valueOf(type, element);
  }

  double c(u64 i, u64 j) {
    return at(Space::L0C, mad_.cType, (j / 16 * roundUp(mad_.m, 16) + i) * 16 + j % 16);
  }

  double a(u64 i, u64 p) {
    const u64 k0 = elementsPerBlock(mad_.aType);
    const u64 fractal = core_.state.chip == Chip::Ascend950
                            ? p / k0 * ceilDiv(mad_.m, 16) + i / 16
                            : i / 16 * roundUp(ceilDiv(mad_.k, k0), mad_.evenGroups ? 2 : 1) + p / k0;
    return at(Space::L0A, mad_.aType, mad_.vectorA ? p : (fractal * 16 + i % 16) * k0 + p % k0);
  }

  double scale(Space space, u64 row, u64 p) {
    return std::ldexp(
        1, bytesOf(space)[(row / 16 * ceilDiv(mad_.k, 64) + p / 64) * 32 + row % 16 * 2 + p / 32 % 2] - 127);
  }

  double product(u64 i, u64 p, u64 j) {
    const u64 k0 = elementsPerBlock(mad_.bType);
    const u64 index = (p / k0 * roundUp(mad_.n, 16) + j) * k0 + p % k0;
    const double b = at(Space::L0B, mad_.bType, index);
    if (mad_.kind == MadKind::Sparse)
      return b * a(i, p / 2 * 4 + p % 2 + (core_.sparseIndices[index / 4] >> 2 * (index % 4) & 3));
    if (mad_.kind == MadKind::Dense) return a(i, p) * b;
    return a(i, p) * scale(Space::L0A_MX, i, p) * b * scale(Space::L0B_MX, j, p);
  }

  std::mt19937 random_{1};
  GlobalMemory gm_;
  Core core_;
  Mad mad_;
};

Mad madOf(Type c, Type a, Type b, Addend addend, u16 m = 21, MadKind kind = MadKind::Dense) {
  return {.kind = kind,
          .c = {Space::L0C},
          .a = {Space::L0A},
          .b = {Space::L0B},
          .bias = {Space::BT},
          .cType = c,
          .aType = a,
          .bType = b,
          .m = m,
          .k = 68,
          .n = 19,
          .addend = addend,
          .vectorA = m == 1};
}

TEST(Cube, MultipliesEveryTypeInEachChipsLayout) {
  using enum Type;
  for (const Chip chip : {Chip::Ascend910B, Chip::Ascend950}) {
    for (const Addend addend : {Addend::Zero, Addend::Result, Addend::Bias}) {
      for (const Type type : {F16, BF16, F32, F8E4M3, HiF8, S8, S4}) {
        for (const u16 m : {1, 21})
          Cube(chip, madOf(isInteger(type) ? S32 : F32, type, type, addend, m)).check();
      }
    }
  }
  Cube(Chip::Ascend310P, madOf(F16, F16, F16, Addend::Result)).check();
  Cube(Chip::Ascend310P, madOf(S32, U8, S8, Addend::Zero)).check();
}

TEST(Cube, SkipsTheSpareFractalOfPaddedRows) {
  Mad mad = madOf(Type::F32, Type::F32, Type::F32, Addend::Zero);
  mad.evenGroups = true;
  Cube(Chip::Ascend910B, mad).check();
}

TEST(Cube, FollowsSparseIndices) {
  Cube(Chip::Ascend910B, madOf(Type::S32, Type::S8, Type::S8, Addend::Zero, 21, MadKind::Sparse)).check();
}

TEST(Cube, AppliesMxScales) {
  Cube(Chip::Ascend950, madOf(Type::F32, Type::F8E4M3, Type::F8E4M3, Addend::Zero, 21, MadKind::Scaled))
      .check();
  Cube(Chip::Ascend950, madOf(Type::F32, Type::F4E2M1, Type::F4E1M2, Addend::Bias, 21, MadKind::Scaled))
      .check();
}

}  // namespace
}  // namespace npusan::model
