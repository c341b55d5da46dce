// Results of vector instructions, as their documentation defines them.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "tests/emulator/vector_bench.h"

namespace npusan::test {
namespace {

using enum Type;
using Floats = std::vector<float>;
using Halves = std::vector<u16>;  // as bits
using Shorts = std::vector<i16>;
using Bytes = std::vector<int8_t>;
using Uints = std::vector<u32>;

constexpr u64 kDst = 0;
constexpr u64 kSrc = 8192;
constexpr u64 kSrc1 = 16384;
constexpr u64 kSpare = 24576;

constexpr u64 wordOf(float value) { return std::bit_cast<u32>(value); }

template <class T>
std::vector<T> ramp(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

class VectorNumerics : public testing::Test, protected VectorBench {
 protected:
  // Runs a dense instruction over `input`, with `middle` between its source and its repeat count.
  template <class Result, class T>
  std::vector<Result> unary(const char* name, const std::vector<T>& input, Type type = Void,
                            Words middle = {}) {
    put(kSrc, input);
    setCount(input.size());
    middle.insert(middle.begin(), {kDst, kSrc});
    middle.insert(middle.end(), {1, 1, 1, 8, 8});
    call(name, middle, type);
    return get<Result>(kDst, input.size());
  }

  template <class Result, class T>
  std::vector<Result> binary(const char* name, const std::vector<T>& a, const std::vector<T>& b, Type type,
                             const Words& flags = {}) {
    put(kSrc, a);
    put(kSrc1, b);
    setCount(a.size());
    Words words = {kDst, kSrc, kSrc1, 1, 1, 1, 1, 8, 8, 8};
    words.insert(words.end(), flags.begin(), flags.end());
    call(name, words, type);
    return get<Result>(kDst, a.size());
  }

  u64 operator[](Register name) { return core().state.registers[name]; }
};

TEST_F(VectorNumerics, FloatsRoundToIntegersByTheirSuffix) {
  const Floats input = {0.5F, 1.5F, -2.5F, 2.7F, 1e9F, NAN};
  EXPECT_EQ(unary<i16>("vconv_f322s16r", input), (Shorts{0, 2, -2, 3, 32767, 0}));
  EXPECT_EQ(unary<i16>("vconv_f322s16a", input), (Shorts{1, 2, -3, 3, 32767, 0}));
  EXPECT_EQ(unary<i16>("vconv_f322s16f", input), (Shorts{0, 1, -3, 2, 32767, 0}));
  EXPECT_EQ(unary<i16>("vconv_f322s16c", input), (Shorts{1, 2, -2, 3, 32767, 0}));
  EXPECT_EQ(unary<i16>("vconv_f322s16z", input), (Shorts{0, 1, -2, 2, 32767, 0}));
  EXPECT_EQ(unary<float>("vconv_f322f32f", Floats{-0.5F, 1e30F}), (Floats{-1, 1e30F}));
}

TEST_F(VectorNumerics, NarrowerFloatsRoundByTheirSuffix) {
  // Halves near 1 are 2^-10 apart: a tie, its negative, and a value beyond the largest half.
  const Floats input = {1 + 0x1p-11F, -1 - 0x1p-11F, 1e6F};
  EXPECT_EQ(unary<u16>("vconv_f322f16", input), (Halves{0x3C00, 0xBC00, 0x7C00}));
  EXPECT_EQ(unary<u16>("vconv_f322f16a", input), (Halves{0x3C01, 0xBC01, 0x7C00}));
  EXPECT_EQ(unary<u16>("vconv_f322f16f", input), (Halves{0x3C00, 0xBC01, 0x7BFF}));
  EXPECT_EQ(unary<u16>("vconv_f322f16c", input), (Halves{0x3C01, 0xBC00, 0x7C00}));
  EXPECT_EQ(unary<u16>("vconv_f322f16z", input), (Halves{0x3C00, 0xBC00, 0x7BFF}));
  EXPECT_EQ(unary<u16>("vconv_f322f16o", input), (Halves{0x3C01, 0xBC01, 0x7BFF}));
  EXPECT_EQ(unary<u16>("vconv_f322bf16r", Floats{1 + 0x1p-8F, 1 + 0x3p-8F}), (Halves{0x3F80, 0x3F82}));
  EXPECT_EQ(unary<float>("vconv_s642f32c", std::vector<i64>{(i64{1} << 60U) + 1}), (Floats{0x1.000002p60F}));
}

TEST_F(VectorNumerics, ControlBitsChooseSaturation) {
  EXPECT_EQ(unary<i16>("vconv_s322s16", std::vector{70000}), (Shorts{32767}));
  EXPECT_EQ(binary<i16>("vadd", Shorts{32767}, Shorts{1}, S16), (Shorts{-32768}));
  set(Register::Ctrl, u64{1} << 59U);
  EXPECT_EQ(unary<i16>("vconv_s322s16", std::vector{70000}), (Shorts{4464}));
  EXPECT_EQ(unary<u16>("vconv_f322f16", Floats{-INFINITY, NAN}), (Halves{0xFBFF, 0}));
}

TEST_F(VectorNumerics, FourBitLanesShareBytes) {
  EXPECT_EQ(unary<u8>("vconv_f162s4", Halves{0x3C00, 0xC000, 0x5000, 0xD000}),
            (std::vector<u8>{0xE1, 0x87, 0, 0}));
  EXPECT_EQ(unary<u16>("vconv_s42f16", std::vector<u8>{0xE1, 0}), (Halves{0x3C00, 0xC000}));
}

TEST_F(VectorNumerics, AMaskThatPartsFourBitLanesStoresNothingOfAnEarlierInstruction) {
  const auto convert = [this](u16 earlier) {
    put(kSrc, Halves(128, earlier));
    setMask(0, ~u64{1});
    call("vconv_f162s4", {kSpare, kSrc, 1, 1, 1, 2, 8});
    put(kSrc, Halves(128, 0x3C00));
    setMask(0, 0x5555);
    call("vconv_f162s4", {kDst, kSrc, 1, 1, 1, 2, 8});
    return get<u8>(kDst, 8);
  };
  EXPECT_EQ(convert(0x4000), convert(0x4400));
}

TEST_F(VectorNumerics, CompoundArithmetic) {
  put(kDst, Floats{10, 10});
  EXPECT_EQ(binary<float>("vmla", Floats{2, -3}, Floats{4, 5}, F32), (Floats{18, -5}));
  EXPECT_EQ(binary<float>("vmaddrelu", Floats{2, 3}, Floats{4, 5}, F32), (Floats{40, 0}));
  EXPECT_EQ(unary<float>("vaxpy", Floats{1, 2}, F32, {wordOf(3)}), (Floats{43, 6}));
  EXPECT_EQ(unary<float>("vlrelu", Floats{4, -4}, F32, {wordOf(0.25F)}), (Floats{4, -1}));
  EXPECT_EQ(binary<int8_t>("vsubreluconv_s162s8", Shorts{500, 1, 9}, Shorts{1, 2, 2}, S16, {0}),
            (Bytes{127, 0, 7}));
  EXPECT_TRUE(std::isnan(binary<float>("vmax", Floats{1}, Floats{NAN}, F32)[0]));
}

// The square of 1 + 2^-10 is 1 + 2^-9 + 2^-20, so a fused instruction would leave 2^-20.
TEST_F(VectorNumerics, AMultiplyAddRoundsItsProduct) {
  constexpr u16 kFactor = 0x3C01;
  constexpr u16 kAddend = 0xBC02;
  put(kDst, Halves{kAddend});
  EXPECT_EQ(binary<u16>("vmla", Halves{kFactor}, Halves{kFactor}, F16), Halves{0});
  put(kDst, Halves{kAddend});
  EXPECT_EQ(unary<u16>("vaxpy", Halves{kFactor}, F16, {kFactor}), Halves{0});
  for (const char* name : {"vmadd", "vmaddrelu"}) {
    put(kDst, Halves{kFactor});
    EXPECT_EQ(binary<u16>(name, Halves{kFactor}, Halves{kAddend}, F16), Halves{0}) << name;
  }
}

TEST_F(VectorNumerics, Shifts) {
  EXPECT_EQ(unary<i16>("vshl", Shorts{3, 0x4001}, S16, {2}), (Shorts{12, 4}));
  put(kSrc, Shorts{17, -64});
  call("vshr", {kDst, kSrc, 5, 1, 1, 1, 8, 8, 1}, S16);
  EXPECT_EQ(get<i16>(kDst, 2), (Shorts{1, -2}));
  call("vshr", {kDst, kSrc, 5, 1, 1, 1, 8, 8, 1}, U16);
  EXPECT_EQ(get<i16>(kDst, 2), (Shorts{0, 2046}));
}

TEST_F(VectorNumerics, DequantisingUsesDeqScale) {
  set(Register::DeqScale, 0x3800);
  EXPECT_EQ(unary<u16>("vconv_deq", std::vector{2, -4}), (Halves{0x3C00, 0xC000}));
  // Signed, with a scale of 2 and an offset of -1.
  constexpr u64 kConfig = wordOf(2) | u64{0x1FF} << 37U | u64{1} << 46U;
  set(Register::DeqScale, kConfig);
  unary<int8_t>("vconv_deqs162b8h", Shorts{3, 1000});
  EXPECT_EQ(get<int8_t>(kDst + 16, 2), (Bytes{5, 127}));
  put<u64>(kSpare, {wordOf(3), kConfig});
  set(Register::DeqScale, kSpare / kBlockBytes);
  EXPECT_EQ(unary<int8_t>("vconv_vdeqs162b8l", Shorts{3, 3}), (Bytes{9, 5}));
}

TEST_F(VectorNumerics, SelectTakesItsBitsFromThreePlaces) {
  const Floats a = {1, 5, 2};
  const Floats b = {3, 4, 6};
  binary<u8>("vcmpv_lt", a, b, F32);
  EXPECT_EQ(get<u8>(kDst, 1)[0], 0b101);
  put<u8>(kSpare, {0b010});

  call("vcmp_lt", {kSrc, kSrc1, 1, 1, 1, 1, 8, 8, 8}, F32);
  EXPECT_EQ(binary<float>("vsel", a, b, F32), (Floats{1, 4, 2}));

  put<u64>(kSpare + 32, {kSpare, 0, wordOf(-1)});
  call("set_cmpmask", {kSpare + 32});
  EXPECT_EQ(binary<float>("vsel", a, b, F32, {2}), (Floats{3, 5, 6}));

  call("set_cmpmask", {kSpare + 48});
  call("vsel", {kDst, kSrc, kSpare, 1, 1, 1, 1, 8, 8, 8, 1}, F32);
  EXPECT_EQ(get<float>(kDst, 3), (Floats{-1, 5, -1}));
}

TEST_F(VectorNumerics, ReductionsSkipDisabledLanes) {
  put(kSrc, ramp<float>(128));
  put(kDst, Floats{-1, -1, -1});
  setMask(0, 0x30006);
  call("vcgadd", {kDst, kSrc, 1, 1, 1, 8}, F32);
  EXPECT_EQ(get<float>(kDst, 3), (Floats{3, -1, 33}));
  call("vcmin", {kDst, kSrc, 2, 1, 1, 8, 1}, F32);
  EXPECT_EQ(get<u32>(kDst, 4), (Uints{1, wordOf(1), 1, wordOf(65)}));
  call("vcmax", {kDst, kSrc, 2, 1, 1, 8, 2}, F32);
  EXPECT_EQ((*this)[Register::MaxMinCount], wordOf(81) | u64{81} << 32U);
  setCount(100);
  call("vcadd", {kDst, kSrc, 1, 1, 1, 8, 1}, F32);
  EXPECT_EQ((*this)[Register::Accumulator], wordOf(4950));
  call("vcpadd", {kDst, kSrc, 1, 1, 1, 8}, F32);
  EXPECT_EQ(get<float>(kDst + 48 * sizeof(float), 2), (Floats{193, 197}));
}

TEST_F(VectorNumerics, HalfSumsRoundAtEachLevelOfTheTree) {
  // 2048 + 1 is a tie that rounds back to 2048, twice.
  put(kSrc, Halves{0x6800, 0x3C00, 0x3C00, 0});
  setCount(4);
  call("vcadd", {kDst, kSrc, 1, 1, 1, 8}, F16);
  EXPECT_EQ(get<u16>(kDst, 1)[0], 0x6800);
}

TEST_F(VectorNumerics, BroadcastGatherAndCompaction) {
  put(kSrc, ramp<u32>(256));
  call("vbrcb", {kDst, kSrc, 1, 8, 2}, U32);
  EXPECT_EQ(get<u32>(kDst + u64{9} * kBlockBytes, 8), Uints(8, 9));
  put(kSrc1, Uints{64, 32});
  call("vgatherb", {kDst, kSrc1, kSrc, 8, 1, 1});
  EXPECT_EQ(get<u32>(kDst + 28, 2), (Uints{23, 8}));
  call("vreducev2", {kDst, kSrc, 0, 2, 1, 5, 8, 0}, U32);
  EXPECT_EQ(get<u32>(kDst, 2), (Uints{2, 6}));
  EXPECT_EQ((*this)[Register::ReservedCount], 32U);
  setCount(70);
  put<u64>(kSrc1, {0b1000, 0b1100001});
  call("vreducev2", {kDst, kSrc, kSrc1, 2, 1, 0, 16, 0}, U32);
  EXPECT_EQ(get<u32>(kDst, (*this)[Register::ReservedCount]), (Uints{3, 64, 69, 131, 192, 197}));
}

TEST_F(VectorNumerics, TransposesTurnRowsIntoColumns) {
  put(kSrc, ramp<u16>(256));
  call("vtranspose", {kSrc, kSrc});
  EXPECT_EQ(get<u16>(kSrc + kBlockBytes, 3), (Halves{1, 17, 33}));

  put(kSrc, ramp<u32>(128));
  Halves numbers = ramp<u16>(32);
  for (size_t i = 16; i < numbers.size(); ++i) numbers[i] += kSrc / kBlockBytes - 16;
  put(kSpare, numbers);
  for (u64 reg = 0; reg < 4; ++reg) call("vld_va_reg", {reg, kSpare + reg / 2 * kBlockBytes, reg % 2});
  call("scatter_vnchwconv_b32", {0, 2, 1, 0, 0});
  EXPECT_EQ(get<u32>(kDst + 14 * sizeof(u32), 4), (Uints{112, 120, 1, 9}));
}

TEST_F(VectorNumerics, SortAndMergePutTheHighestAndEarliestFirst) {
  Floats scores(64, -9);
  scores[3] = scores[7] = 5;
  scores[40] = 6;
  put(kSrc, scores);
  put(kSrc1, ramp<u32>(64));
  call("vbitsort", {kSpare, kSrc, kSrc1, 2}, F32);
  EXPECT_EQ(get<u32>(kSpare, 6), (Uints{wordOf(5), 3, wordOf(5), 7, wordOf(-9), 0}));

  const u64 lists[] = {kSpare, kSpare + 256, 0, 0};
  call("vmrgsort4", {kDst, std::bit_cast<u64>(&lists), 1, 32, 32, 0, 0, 1, 3}, F32);
  EXPECT_EQ(get<u32>(kDst, 8), (Uints{wordOf(6), 40, wordOf(5), 3, wordOf(5), 7, wordOf(-9), 0}));
  EXPECT_EQ((*this)[Register::MergeCounts], 32U | 1U << 16U);
}

TEST(FirstGeneration, ProposalsKeepTheirFieldsThroughSortingAndMerging) {
  constexpr u64 kScores = 0, kLabels = 128, kProposals = 1024, kMerged = 4096;
  VectorBench bench(Chip::Ascend310P);
  std::vector<float> scores(32);
  std::vector<float> labels(32);
  for (u32 i = 0; i < 32; ++i) {
    scores[i] = static_cast<float>(i * 7 % 32) - 9;
    labels[i] = scores[i] + 100;
  }
  bench.put(kScores, scores);
  bench.put(kLabels, labels);
  bench.call("vconcat", {kProposals, kScores, 2, 4}, Type::F32);
  bench.call("vconcat", {kProposals, kLabels, 2, 5}, Type::F32);
  bench.call("vbitsort", {kProposals, kProposals, 2}, Type::F32);
  const u64 lists[4] = {kProposals, kProposals + 512};
  bench.call("vmrgsort4", {kMerged, std::bit_cast<u64>(&lists), 0x3000'0000'0100'1001}, Type::F32);
  bench.call("vextract", {kLabels, kMerged, 2, 5}, Type::F32);
  std::ranges::sort(labels, std::greater{});
  EXPECT_EQ(bench.get<float>(kLabels, 32), labels);
  EXPECT_EQ(bench.core().state.registers[Register::MergeCounts], 16 | 16 << 13);
}

TEST(FirstGeneration, ImagesChangeLayout) {
  VectorBench bench(Chip::Ascend310P);
  bench.put<u16>(0, {1, 2, 3, 11, 12, 13});
  bench.call("v4dtrans", {64, 0, 3, 2, 0}, Type::U16);
  EXPECT_EQ(bench.get<u16>(64, 6), (std::vector<u16>{1, 11, 2, 12, 3, 13}));
}

}  // namespace
}  // namespace npusan::test
