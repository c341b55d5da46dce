// Holds the loops of each SIMD unit against plain arithmetic, bit for bit.
#include "emulator/numbers/kernels.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "emulator/numbers/elements.h"
#include "emulator/numbers/numbers.h"
#include "recorder/base/names.h"

namespace npusan::model {
namespace {

class HostKernels : public testing::TestWithParam<bool> {
 protected:
  static const Kernels& tested() { return GetParam() ? portableKernels() : chooseKernels(); }

  // Mostly ordinary, with ties, zeros, infinities and NaNs among them.
  std::vector<float> numbers(size_t count, u32 oneSpecialIn = 16) {
    constexpr float kSpecial[] = {0.0F,  -0.0F,  INFINITY, -INFINITY, NAN, 65520,
                                  1e-7F, 1e-40F, 3e38F,    2049,      1,   1};
    std::vector<float> all(count);
    for (float& number : all) {
      number = random_() % oneSpecialIn == 0 ? kSpecial[random_() % std::size(kSpecial)]
                                             : std::uniform_real_distribution<float>(-120, 120)(random_);
    }
    return all;
  }

  static std::vector<u32> bitsOfEach(std::span<const float> values) {
    std::vector<u32> all;
    for (const float value : values) all.push_back(std::isnan(value) ? ~0U : std::bit_cast<u32>(value));
    return all;
  }

  std::mt19937 random_{7};  // NOLINT: the same cases on every run
};

TEST_P(HostKernels, LanesOfFloatsAndHalvesAreComputedAsOneNumberWouldBe) {
  using enum ElementOp;
  const std::pair<ElementOp, float (*)(float, float)> operations[] = {
      {Add, [](float a, float b) { return a + b; }},
      {Div, [](float a, float b) { return a / b; }},
      {Max, [](float a, float b) { return a < b || std::isnan(b) ? b : a; }},
      {Min, [](float a, float b) { return b < a || std::isnan(b) ? b : a; }},
      {SubRelu, [](float a, float b) { return std::max(a - b, 0.0F); }},
      {LeakyRelu, [](float a, float b) { return a < 0 ? a * b : a; }},
      {Abs, [](float a, float) { return std::abs(a); }},
      {Rsqrt, [](float a, float) { return 1 / std::sqrt(a); }},
      {Exp, [](float a, float) { return std::exp(a); }}};
  const auto check = [&]<class T>(T /*element*/, Type type, bool saturate, u32 count) {
    for (const auto& [op, plain] : operations) {
      const auto elements = [&] {
        const std::vector<float> all = numbers(count);
        return std::vector<T>(all.begin(), all.end());
      };
      std::vector<T> a = elements();
      const std::vector<T> b = elements();
      std::vector<float> expected;
      for (u32 i = 0; i < count; ++i) {
        const float exact = plain(a[i], b[i]);
        const float limited = std::isnan(exact) ? 0 : std::clamp(exact, -kLargestHalf, kLargestHalf);
        expected.push_back(static_cast<T>(saturate ? limited : exact));
      }
      const Elementwise in{.op = op,
                           .dst = {.type = type},
                           .src0 = {.type = type},
                           .src1 = {.type = type},
                           .saturate = saturate};
      tested().calculate(in, {bytesAt(a.data()), bytesAt(a.data()), bytesAt(b.data()), nullptr, count});
      EXPECT_EQ(bitsOfEach(std::vector<float>(a.begin(), a.end())), bitsOfEach(expected))
          << nameOf(op) << " of " << count << " " << nameOf(type);
    }
  };
  for (const u32 count : {1, 64, 517, 2051}) {
    check(float{}, Type::F32, false, count);
    check(Half{}, Type::F16, false, count);
    check(Half{}, Type::F16, true, count);
  }
}

// NPUSAN_EXP_STEP=1 tries every float.
TEST_P(HostKernels, ExpIsTheLibrarys) {
  const char* given = std::getenv("NPUSAN_EXP_STEP");
  const u64 step = given != nullptr ? std::stoul(given) : 4099;
  const Elementwise in{.op = ElementOp::Exp, .dst = {.type = Type::F32}, .src0 = {.type = Type::F32}};
  std::array<float, 4096> x{};
  std::array<float, x.size()> y{};
  for (u64 next = 0; next <= UINT32_MAX;) {
    for (float& value : x) value = std::bit_cast<float>(static_cast<u32>(std::exchange(next, next + step)));
    tested().calculate(in, {bytesAt(y.data()), bytesAt(x.data()), nullptr, nullptr, x.size()});
    for (size_t i = 0; i < x.size(); ++i) {
      if (std::bit_cast<u32>(y[i]) != std::bit_cast<u32>(std::exp(x[i]))) FAIL() << std::hexfloat << x[i];
    }
  }
}

TEST_P(HostKernels, AFoldIsATreeOfNeighbours) {
  for (const ReduceOp op : {ReduceOp::Sum, ReduceOp::Max, ReduceOp::Min}) {
    for (const Type type : {Type::F32, Type::F16}) {
      for (const auto [group, count] :
           {std::pair{2U, 64U}, {8, 64}, {16, 384}, {64, 64}, {64, 1088}, {128, 2048}}) {
        std::vector<float> values = numbers(count, op == ReduceOp::Sum ? 400 : 3);
        std::vector<float> results(count / 2);
        tested().fold({op, {type}, group, bytesAt(values.data()), count, results.data()});
        for (u32 left = count / 2; left >= count / group && left > 0; left /= 2) {
          for (u32 i = 0; i < left; ++i) {
            const float a = values[2 * i];
            const float b = values[2 * i + 1];
            const float sum = type == Type::F16 ? static_cast<float>(static_cast<Half>(a + b)) : a + b;
            const bool beaten = (op == ReduceOp::Max ? b > a : b < a) || (std::isnan(b) && !std::isnan(a));
            values[i] = op == ReduceOp::Sum ? sum : beaten ? b : a;
          }
        }
        EXPECT_EQ(bitsOfEach({results.data(), count / group}), bitsOfEach({values.data(), count / group}))
            << nameOf(op) << " of " << count << " in groups of " << group;
      }
    }
  }
}

TEST_P(HostKernels, AProductRoundsOnceInEachStep) {
  constexpr u64 kPitch = 40;
  constexpr u64 kDepth = 37;
  for (const u64 rows : {2, 4, 8, 14, 20}) {
    const std::vector<float> a = numbers(rows * kPitch, 1000);
    const std::vector<float> b = numbers(kPanelColumns * kPitch, 1000);
    std::vector<float> sums = numbers(rows * kPanelColumns);
    std::vector<float> expected = sums;
    for (u64 i = 0; i < sums.size(); ++i) {
      float sum = 0;
      for (u64 p = 0; p < kDepth; ++p)
        sum = std::fma(a[i / kPanelColumns * kPitch + p], b[i % kPanelColumns * kPitch + p], sum);
      expected[i] += sum;
    }
    std::vector<float> panel(b.size());
    tested().floatCube.makePanel(b.data(), kPitch, panel.data());
    tested().floatCube.multiply({bytesAt(sums.data()), a.data(), kPitch, panel.data(), rows, kDepth, false});
    EXPECT_EQ(bitsOfEach(sums), bitsOfEach(expected)) << rows;
  }
}

INSTANTIATE_TEST_SUITE_P(, HostKernels, testing::Bool(),
                         [](const auto& info) { return info.param ? "Portable" : "Chosen"; });

}  // namespace
}  // namespace npusan::model
