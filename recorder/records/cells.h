// Sets of a vector register's cells, and where an instruction puts each or gets it from. A cell is a byte of
// a data register, or a bit of a mask. Freestanding C++17.
#pragma once

#include "recorder/chip/hardware.h"

namespace npusan {

constexpr u32 kCells = 256;

struct Cells {
  u64 words[4];
  NPUSAN_FIELDS(words)

  static constexpr Cells repeating(u64 word) { return {{word, word, word, word}}; }
  static constexpr Cells all() { return repeating(~u64{0}); }
  // Lanes have 1 to 32 cells. In each, `size` cells from `offset`.
  static constexpr Cells inEach(u32 lane, u32 offset, u32 size) {
    return repeating(firstOfEach(lane) * (lowBits(size) << offset));
  }
  // It may reach beyond the register on either side.
  static constexpr Cells range(i64 begin, i64 end) {
    Cells cells{};
    for (i64 i = 0; i < 4; ++i) cells.words[i] = lowBits(end - 64 * i) & ~lowBits(begin - 64 * i);
    return cells;
  }

  constexpr Cells operator~() const { return {{~words[0], ~words[1], ~words[2], ~words[3]}}; }
  constexpr Cells operator&(Cells other) const {
    for (u32 i = 0; i < 4; ++i) other.words[i] &= words[i];
    return other;
  }
  constexpr Cells operator|(Cells other) const { return ~(~*this & ~other); }
  constexpr Cells& operator|=(const Cells& other) { return *this = *this | other; }

  constexpr bool any() const { return (words[0] | words[1] | words[2] | words[3]) != 0; }
  constexpr bool has(u32 cell) const { return (words[cell / 64] >> cell % 64 & 1U) != 0; }
  constexpr void add(u32 cell) { words[cell / 64] |= u64{1} << cell % 64; }

  // The whole of each lane that has a cell in the set.
  constexpr Cells filled(u32 lane) const {
    Cells result = *this;
    for (u64& word : result.words) {
      for (u32 shift = 1; shift < lane; shift *= 2) word |= word >> shift;
      word = (word & firstOfEach(lane)) * lowBits(lane);
    }
    return result;
  }

  // Calls `visit(begin, end)` for each stretch of cells in the set.
  template <class Visitor>
  constexpr void forEachStretch(Visitor&& visit) const {
    for (u32 begin = next(0); begin < kCells;) {
      const u32 end = (~*this).next(begin);
      visit(begin, end);
      begin = next(end);
    }
  }

 private:
  static constexpr u64 lowBits(i64 count) {
    return count <= 0 ? 0 : count >= 64 ? ~u64{0} : (u64{1} << count) - 1;
  }
  static constexpr u64 firstOfEach(u32 lane) {
    u64 word = 1;
    for (u32 shift = lane; shift < 64; shift *= 2) word |= word << shift;
    return word;
  }
  constexpr u32 next(u32 from) const {
    for (u32 i = from / 64; i < 4; ++i) {
      if (const u64 rest = words[i] & ~lowBits(i64{from} - 64 * i)) return 64 * i + __builtin_ctzll(rest);
    }
    return kCells;
  }
};

// One number for each group of a listed CellMap. Any that are missing count as 0.
struct PlaceList {
  const u32* values = nullptr;
  u64 count = 0;
};

// Cell i of a register goes with `width` cells or bytes elsewhere, which start at
//   offset + (i / group) * pitch + i % period.
// If the period is above 1, the width is 1. In a listed map, OperandData stands in for the middle term.
struct CellMap {
  Cells skipped;
  i32 offset;
  u8 groupBits;  // the group and the period are powers of two
  u32 pitch;
  u8 periodBits;
  u16 width;
  bool listed;
  NPUSAN_FIELDS(skipped, offset, groupBits, pitch, periodBits, width, listed)

  // Each cell goes with one other.
  static constexpr CellMap copying(Cells taken, i64 offset = 0, u32 group = kCells, u32 pitch = 0,
                                   u32 period = kCells) {
    return {~taken, static_cast<i32>(offset), log2(group), pitch, log2(period < group ? period : group), 1,
            false};
  }
  // All cells of a group go with the same ones.
  static constexpr CellMap mixing(Cells taken, i64 offset, u32 group, u32 pitch, u32 width) {
    return {~taken, static_cast<i32>(offset), log2(group), pitch, 0, static_cast<u16>(width), false};
  }
  static constexpr CellMap listing(Cells taken, u32 group, u32 period) {
    return {~taken, 0, log2(group), 0, log2(period), 1, true};
  }

  // Cells that go with the same others, or with as many others in a row.
  struct Run {
    u32 cell;
    u32 count;
    i64 place;
    u32 size;
    bool mixes;
  };

  // A damaged dump may hold any exponent.
  constexpr u32 group() const { return groupBits < 8 ? 1U << groupBits : kCells; }
  constexpr u32 period() const {
    return periodBits < groupBits && periodBits < 8 ? 1U << periodBits : group();
  }

  template <class Visitor>
  constexpr void forEachRun(Cells among, PlaceList list, Visitor&& visit) const {
    const bool mixes = period() == 1;
    const u32 longest = mixes ? group() : period();
    (among & ~skipped).forEachStretch([&](u32 begin, u32 end) {
      for (u32 cell = begin, stop = 0; cell < end; cell = stop) {
        stop = (cell | (longest - 1)) < end ? (cell | (longest - 1)) + 1 : end;
        const u32 index = cell >> log2(group());
        const i64 start = !listed ? i64{index} * pitch : index < list.count ? list.values[index] : 0;
        visit(Run{cell, stop - cell, offset + start + (cell & (period() - 1)), mixes ? width : stop - cell,
                  mixes});
      }
    });
  }

 private:
  static constexpr u8 log2(u32 power) { return __builtin_ctz(power); }
};

}  // namespace npusan
