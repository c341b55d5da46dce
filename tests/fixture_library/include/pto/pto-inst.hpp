// A small tile library with the names and the shape that npusan recognises in PTO.
#pragma once

#include <cstdint>

namespace pto {

enum class TileType { Vec };

template <TileType location, class Element, int kRows, int kCols>
struct Tile {
  using DType = Element;
  using TileDType = __ubuf__ Element*;
  static constexpr int Rows = kRows;
  static constexpr int Cols = kCols;

  __aicore__ TileDType& data() { return data_; }
  __aicore__ void SetValue(uint32_t offset, Element value) { data_[offset] = value; }
  __aicore__ void assignData(TileDType address) { data_ = address; }

  TileDType data_;
};

template <class T>
__aicore__ void TASSIGN_IMPL(T& tile, uint64_t address) {
  tile.assignData(reinterpret_cast<typename T::TileDType>(address));
}
template <class T>
__aicore__ void TASSIGN(T& tile, uint64_t address) {
  TASSIGN_IMPL(tile, address);
}
template <uint64_t kAddress, class T>
__aicore__ void TASSIGN(T& tile) {
  TASSIGN_IMPL(tile, kAddress);
}
template <class Part, class Whole>
__aicore__ void TSUBVIEW(Part& part, Whole& whole, int row, int column) {
  TASSIGN_IMPL(part, reinterpret_cast<uint64_t>(whole.data() + row * Whole::Cols + column));
}

// As in PTO, the rows come from the shape in GM, and each may take an instruction of its own.
template <class T>
__aicore__ void TLOAD(T& tile, __gm__ typename T::DType* src, int rows) {
  typename T::TileDType row = tile.data();
  for (int i = 0; i < rows; ++i, row += T::Cols)
    copy_gm_to_ubuf(row, src + i * T::Cols, 0, 1, T::Cols * sizeof(*src) / 32, 0, 0);
}

// One instruction for all rows.
template <class Dst, class Src>
__aicore__ void TMOV(Dst& dst, Src& src) {
  copy_ubuf_to_ubuf(dst.data(), src.data(), 0, 1, Src::Rows * Src::Cols * sizeof(typename Src::DType) / 32, 0,
                    0);
}

// It reads a whole repeat for each row, however short that is.
template <class Dst, class Src>
__aicore__ void TCMP(Dst& dst, Src& a, Src& b) {
  for (int i = 0; i < Src::Rows; ++i)
    vcmpv_eq(dst.data() + i * Dst::Cols, a.data() + i * Src::Cols, b.data() + i * Src::Cols, 1, 1, 1, 1, 8, 8,
             8);
}

}  // namespace pto
