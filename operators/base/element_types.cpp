#include "operators/base/element_types.h"

#include <algorithm>

namespace npusan::op {
namespace {

using enum ElementType::Kind;

constexpr ElementType kElementTypes[] = {
    {0, "float32", "fp32", "DT_FLOAT", "float", 32, Float},
    {1, "float16", "fp16", "DT_FLOAT16", "half", 16, Half},
    {2, "int8", "", "DT_INT8", "int8_t", 8, Integer},
    {3, "int32", "int", "DT_INT32", "int32_t", 32, Integer},
    {4, "uint8", "", "DT_UINT8", "uint8_t", 8, Integer},
    {6, "int16", "", "DT_INT16", "int16_t", 16, Integer},
    {7, "uint16", "", "DT_UINT16", "uint16_t", 16, Integer},
    {8, "uint32", "", "DT_UINT32", "uint32_t", 32, Integer},
    {9, "int64", "", "DT_INT64", "int64_t", 64, Integer},
    {10, "uint64", "", "DT_UINT64", "uint64_t", 64, Integer},
    {11, "float64", "fp64", "DT_DOUBLE", "double", 64, Double},
    {12, "bool", "", "DT_BOOL", "bool", 8, Bool},
    {16, "complex64", "", "DT_COMPLEX64", "complex64", 64, Float},
    {27, "bfloat16", "bf16", "DT_BF16", "bfloat16_t", 16, Bfloat},
    {29, "int4", "", "DT_INT4", "int4b_t", 4, Bytes},
    {30, "uint1", "", "DT_UINT1", "uint1b_t", 1, Bytes},
    {31, "int2", "", "DT_INT2", "int2b_t", 2, Bytes},
    {33, "complex32", "", "DT_COMPLEX32", "complex32", 32, Half},
    {34, "hifloat8", "", "DT_HIFLOAT8", "hifloat8_t", 8, Bytes},
    {35, "float8_e5m2", "", "DT_FLOAT8_E5M2", "fp8_e5m2_t", 8, Bytes},
    {36, "float8_e4m3fn", "", "DT_FLOAT8_E4M3FN", "fp8_e4m3fn_t", 8, Bytes},
    {37, "float8_e8m0", "", "DT_FLOAT8_E8M0", "fp8_e8m0_t", 8, Bytes},
    {40, "float4_e2m1", "", "DT_FLOAT4_E2M1", "fp4x2_e2m1_t", 4, Bytes},
    {41, "float4_e1m2", "", "DT_FLOAT4_E1M2", "fp4x2_e1m2_t", 4, Bytes},
};

constexpr TensorFormat kTensorFormats[] = {
    {0, "NCHW", 4, true},           {1, "NHWC", 4, true},       {2, "ND", 0, true},
    {3, "NC1HWC0", 5, false},       {4, "FRACTAL_Z", 4, false}, {14, "CHWN", 4, true},
    {16, "HWCN", 4, true},          {27, "NDHWC", 5, true},     {29, "FRACTAL_NZ", 0, false},
    {30, "NCDHW", 5, true},         {31, "DHWCN", 5, true},     {32, "NDC1HWC0", 6, false},
    {33, "FRACTAL_Z_3D", 4, false}, {35, "NC", 2, true},        {47, "NCL", 3, true},
};

template <class Row, size_t kCount, class Matches>
const Row* findRow(const Row (&rows)[kCount], Matches matches) {
  const Row* row = std::ranges::find_if(rows, matches);
  return row != std::end(rows) ? row : nullptr;
}

}  // namespace

const ElementType* findElementType(i32 number) {
  return findRow(kElementTypes, [number](const ElementType& type) { return type.number == number; });
}

const ElementType* findElementType(std::string_view name) {
  return findRow(kElementTypes, [name](const ElementType& type) {
    return !name.empty() &&
           (type.name == name || type.otherName == name || type.enumerator == name || type.inKernel == name);
  });
}

const TensorFormat* findFormat(i32 number) {
  return findRow(kTensorFormats, [number](const TensorFormat& format) { return format.number == number; });
}

const TensorFormat* findFormat(std::string_view name) {
  return findRow(kTensorFormats, [name](const TensorFormat& format) { return format.name == name; });
}

u64 elementsOf(const Shape& shape) {
  constexpr u64 kMost = u64{1} << 48U;
  u64 count = 1;
  for (const i64 extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count) || count > kMost) count = kMost;
  }
  return count;
}

}  // namespace npusan::op
