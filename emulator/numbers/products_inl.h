// The matrix product behind the cube.
#if defined(NPUSAN_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NPUSAN_PRODUCTS_INL
#undef NPUSAN_PRODUCTS_INL
#else
#define NPUSAN_PRODUCTS_INL
#endif

#include <hwy/highway.h>

#include <cmath>

#include "emulator/numbers/conversions_inl.h"
#include "emulator/numbers/floats_inl.h"
#include "emulator/numbers/numbers.h"

HWY_BEFORE_NAMESPACE();
namespace npusan::model::HWY_NAMESPACE {

template <class Value>
void unpackRows(Type type, const u8* __restrict fractal, u64 rows, Value* __restrict values, u64 pitch) {
  constexpr size_t kHalves = kBlockBytes / sizeof(Half);
  if (type == Type::F16 && wholeVectorsOfHalves(kHalves) == kHalves) {
    for (u64 row = 0; row < rows; ++row)
      widenHalves(fractal + row * kBlockBytes, bytesAt(values + row * pitch), kHalves);
    return;
  }
  withElementType(type, [=]<class T>(T /*type*/) {
    if constexpr (std::is_integral_v<T> == std::is_integral_v<Value> && sizeof(T) <= sizeof(Value)) {
      constexpr size_t kColumns = kBlockBytes / sizeof(T);
      for (u64 row = 0; row < rows; ++row) {
        std::array<T, kColumns> elements;
        std::memcpy(elements.data(), fractal + row * kBlockBytes, kBlockBytes);
        for (size_t i = 0; i < kColumns; ++i) values[row * pitch + i] = static_cast<Value>(elements[i]);
      }
    }
  });
}

template <class Value>
void makePanel(const Value* rows, u64 pitch, Value* panel) {
  const hn::Full128<Value> tag;
  const hn::Full128<u64> pairs;
  for (u64 p = 0; p < pitch; p += 4) {
#pragma unroll
    for (u64 j = 0; j < kPanelColumns; j += 4) {
      const auto row = [&](u64 i) { return hn::LoadU(tag, rows + (j + i) * pitch + p); };
      const auto storeTwo = [&](u64 i, auto left, auto right) {
        const auto [a, b] = std::array{hn::BitCast(pairs, left), hn::BitCast(pairs, right)};
        Value* line = panel + (p + i) * kPanelColumns + j;
        hn::StoreU(hn::BitCast(tag, hn::InterleaveLower(pairs, a, b)), tag, line);
        hn::StoreU(hn::BitCast(tag, hn::InterleaveUpper(pairs, a, b)), tag, line + kPanelColumns);
      };
      const auto [a, b, c, d] = std::array{row(0), row(1), row(2), row(3)};
      storeTwo(0, hn::InterleaveLower(tag, a, b), hn::InterleaveLower(tag, c, d));
      storeTwo(2, hn::InterleaveUpper(tag, a, b), hn::InterleaveUpper(tag, c, d));
    }
  }
}

// The sums of these rows stay in registers.
template <u64 Rows, class Value>
void multiplyRows(const PanelProduct<Value>& product, u64 top) {
  constexpr u64 kParts = kPanelColumns / kFloats;
  const hn::ScalableTag<Value> tag;
  const Value* a = product.a + top * product.aPitch;
  hn::Vec<decltype(tag)> sums[Rows * kParts];
#pragma unroll
  for (auto& sum : sums) sum = hn::Zero(tag);
  for (u64 p = 0; p < product.depth; ++p) {
#pragma unroll
    for (u64 i = 0; i < Rows * kParts; ++i) {
      const auto left = hn::Set(tag, a[i / kParts * product.aPitch + p]);
      const auto right = hn::LoadU(tag, product.panel + p * kPanelColumns + i % kParts * kFloats);
      if constexpr (std::is_integral_v<Value>) {
        sums[i] = hn::Add(hn::Mul(left, right), sums[i]);
      } else {
        sums[i] = hn::MulAdd(left, right, sums[i]);
      }
    }
  }
  u8* to = product.sums + top * kPanelColumns * sizeof(Value);
#pragma unroll
  for (u64 i = 0; i < Rows * kParts; ++i)
    storeVector(to + i * sizeof(Floats), hn::Add(loadVector(to + i * sizeof(Floats), tag), sums[i]));
}

inline void multiplyWithLibraryFma(const PanelProduct<float>& product) {
  for (u64 i = 0; i < product.rows * kPanelColumns; ++i) {
    const float* a = product.a + i / kPanelColumns * product.aPitch;
    float sum = 0;
    for (u64 p = 0; p < product.depth; ++p)
      sum = std::fma(a[p], product.panel[p * kPanelColumns + i % kPanelColumns], sum);
    u8* to = product.sums + i * sizeof(float);
    storeElement(to, loadElement<float>(to) + sum);
  }
}

template <class Value>
void multiplyPanel(const PanelProduct<Value>& product) {
  if constexpr (!HWY_NATIVE_FMA && std::is_same_v<Value, float>) {
    if (!product.exactProducts) return multiplyWithLibraryFma(product);
  }
  u64 top = 0;
  // Two rows alone would leave the multipliers waiting for their own results, so eight go as four and four.
  for (; top + 6 <= product.rows && top + 8 != product.rows; top += 6) multiplyRows<6>(product, top);
  for (; top + 4 <= product.rows; top += 4) multiplyRows<4>(product, top);
  if (top < product.rows) multiplyRows<2>(product, top);
}

}  // namespace npusan::model::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
