// The loops in which the model spends its time. Each is compiled for every SIMD unit that a host may have,
// and all versions give the same bits, apart from those of a NaN. Arrays are dense, and need no alignment.
#pragma once

#include <cstddef>

#include "recorder/records/vector.h"

namespace npusan::model {

constexpr bool isFloating(Type type) { return type == Type::F16 || type == Type::BF16 || type == Type::F32; }

struct NumberFormat {
  Type type;
  Rounding rounding = Rounding::NearestEven;
  bool saturate = false;  // otherwise integers keep their low bits, and the rest overflow to infinity
};

// `results` overlaps another array only by being the same one, with elements of the same size.
struct LaneArrays {
  u8* results;
  const u8* src0;
  const u8* src1;
  const u8* old;  // what the destination held
  u32 count;
};

// Each group of neighbouring floats becomes one, in a tree. Each level of a sum is rounded to `format`. Of
// equal extremes the first wins, and a NaN beats any number.
struct Fold {
  ReduceOp op;
  NumberFormat format;
  u32 group;  // a power of two
  const u8* floats;
  u32 count;
  float* results;  // with room for count / 2, and may be `floats`
};

// The numbers of one row of a fractal of L0C.
constexpr u32 kPanelColumns = 16;

// Adds a * panel to `sums`, whose rows have kPanelColumns numbers. Each dot product starts from 0 and runs
// along k with one rounding in a step.
template <class Value>
struct PanelProduct {
  u8* sums;
  const Value* a;
  u64 aPitch;
  const Value* panel;
  u64 rows;  // even
  u64 depth;
  bool exactProducts;  // so a host that cannot fuse need not
};

template <class Value>
struct CubeKernels {
  // The first rows of a fractal, of a type with 8 bits or more that the host has.
  void (*unpackRows)(Type type, const u8* fractal, u64 rows, Value* values, u64 pitch);
  // Turns kPanelColumns rows into `pitch` rows of a panel. The pitch is a multiple of 4.
  void (*makePanel)(const Value* rows, u64 pitch, Value* panel);
  void (*multiply)(const PanelProduct<Value>& product);
};

struct Kernels {
  void (*widenToFloats)(Type type, const u8* elements, u8* floats, size_t count);
  void (*widenToIntegers)(Type type, const u8* elements, u8* integers, size_t count);
  void (*narrowFloats)(const u8* floats, size_t count, NumberFormat format, u8* elements);
  void (*narrowIntegers)(const u8* integers, size_t count, NumberFormat format, u8* elements);
  void (*calculate)(const Elementwise& in, const LaneArrays& arrays);
  void (*fold)(const Fold& fold);
  void (*combine)(AtomicMode atomic, u8* dst, const u8* src, size_t bytes);
  CubeKernels<float> floatCube;
  CubeKernels<u32> integerCube;  // whose sums wrap
};

// For any processor of the host's architecture.
const Kernels& portableKernels();
// The best for this one.
const Kernels& chooseKernels();

inline const Kernels& kernels() {
  static const Kernels& chosen = chooseKernels();
  return chosen;
}

}  // namespace npusan::model
