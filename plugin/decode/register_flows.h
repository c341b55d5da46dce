// Which cells of its sources each cell of a register instruction's result depends on. Freestanding C++17.
#pragma once

#include "plugin/decode/registers.h"

namespace npusan {

// As a RegisterFlow, with the source's register in place of its value.
struct CellFlow {
  bool toSecond;  // of two results
  const VectorRegister* from;
  CellMap map;
  bool spreads = false;
  PlaceList list{};
  bool steers = false;  // `from` is a mask or indices, and none of its bytes get to the result
};

// Where the elements of a lanewise instruction lie. The wider type fills the lane, and the narrower takes the
// part that the instruction chooses. 4-bit numbers go in pairs.
struct LaneLayout {
  struct Part {
    u32 offset;
    u32 size;
  };

  constexpr explicit LaneLayout(const RegisterCompute& in)
      : elements(bitsOf(in.how.to()) == 4 || bitsOf(in.how.from()) == 4 ? 2 : 1),
        to{0, elements * bitsOf(in.how.to()) / 8},
        from{0, elements * bitsOf(in.how.from()) / 8},
        lane(to.size > from.size ? to.size : from.size) {
    to.offset = in.how.choice() * to.size % lane;
    from.offset = in.how.choice() * from.size % lane;
  }

  // The mask goes by the source's elements.
  Cells written(const VectorRegister* mask) const {
    return enabledLanes(mask, lane, from.offset) & Cells::inEach(lane, to.offset, to.size);
  }

  u32 elements;
  Part to;
  Part from;
  u32 lane;
};

// The cells that a reduction takes together.
constexpr u32 reducedCells(const RegisterCompute& in) {
  if (in.op == RegisterOp::PairSum) return 2 * bytesOf(in.how.from());
  return in.op >= RegisterOp::BlockSum ? kBlockBytes : kCells;
}

namespace flows {

// The enabled lanes of a result depend on their sources, and all its lanes on the mask.
template <class Visitor>
void ofMask(const RegisterCompute& in, bool toSecond, u32 lane, u32 offset, Visitor& visit) {
  visit(CellFlow{toSecond, in.mask, CellMap::mixing(Cells::all(), offset, lane, lane, 1), false, {}, true});
}

template <class Visitor>
void ofLanes(const RegisterCompute& in, Visitor& visit) {
  const LaneLayout layout(in);
  Cells written = layout.written(in.mask);
  if (isComparison(in.op)) written = written & Cells::inEach(layout.lane, 0, 1);
  const CellMap map =
      CellMap::mixing(written, layout.from.offset, layout.lane, layout.lane, layout.from.size);
  const VectorRegister* const sources[] = {in.a, in.b, in.c};
  for (u32 result = 0; result < (in.secondDst != nullptr ? 2 : 1); ++result) {
    for (const VectorRegister* source : sources) visit(CellFlow{result == 1, source, map});
    ofMask(in, result == 1, layout.lane, layout.from.offset, visit);
  }
}

// A byte of one source may decide the result alone, which is how kernels clear what they do not want.
template <class Visitor>
void ofLogic(const RegisterCompute& in, Visitor& visit) {
  const u32 lane = bytesOf(in.how.to());
  const Cells enabled = enabledLanes(in.mask, lane);
  const auto leftOpenBy = [&in](const VectorRegister* other) {
    if (in.op == RegisterOp::And) return other->nonZero();
    if (in.op == RegisterOp::Or) return other->nonZero(~u64{0});
    return Cells::all();
  };
  visit(CellFlow{false, in.a, CellMap::copying(enabled & leftOpenBy(in.b))});
  visit(CellFlow{false, in.b, CellMap::copying(enabled & leftOpenBy(in.a))});
  ofMask(in, false, lane, 0, visit);
}

template <class Visitor>
void ofInterleave(const RegisterCompute& in, Visitor& visit) {
  const u32 size = bytesOf(in.how.to());
  const VectorRegister* const sources[] = {in.a, in.b};
  for (u32 result = 0; result < 2; ++result) {
    for (u32 source = 0; source < 2; ++source) {
      const Cells half = Cells::range(source * kCells / 2, (source + 1) * kCells / 2);
      const CellMap map =
          in.op == RegisterOp::Interleave
              ? CellMap::copying(Cells::inEach(2 * size, source * size, size), result * kCells / 2, 2 * size,
                                 size, size)
              : CellMap::copying(half, i64{result} * size - i64{source} * kCells, size, 2 * size);
      visit(CellFlow{result == 1, sources[source], map});
    }
  }
}

template <class Visitor>
void ofListedLanes(const RegisterCompute& in, Visitor& visit) {
  const u32 size = bytesOf(in.how.to());
  u32 places[kCells];
  u32 count = 0;
  for (u32 cell = 0; cell < kCells; cell += size) {
    if (in.op == RegisterOp::Permute) {
      places[count++] = in.b->unsignedAt(cell, size) * size % kCells;
    } else if (in.mask->bytes[cell] != 0) {
      places[count++] = cell;
    }
  }
  const Cells written = Cells::range(0, i64{count} * size);
  visit(CellFlow{false, in.a, CellMap::listing(written, size, size), false, {places, count}});
  visit(CellFlow{false, in.mask, CellMap::listing(written, size, 1), false, {places, count}, true});
  visit(CellFlow{false, in.b, CellMap::mixing(written, 0, size, size, size), false, {}, true});
}

template <class Visitor>
void ofMoves(const RegisterCompute& in, Visitor& visit) {
  const u32 size = bytesOf(in.how.to());
  const u32 choice = in.how.choice();
  if (in.op == RegisterOp::Interleave || in.op == RegisterOp::Deinterleave) return ofInterleave(in, visit);
  if (in.op == RegisterOp::Permute || in.op == RegisterOp::Squeeze) return ofListedLanes(in, visit);
  if (in.op == RegisterOp::Pack) {
    const Cells half = Cells::range(choice * kCells / 2, (choice + 1) * kCells / 2);
    return visit(CellFlow{false, in.a, CellMap::copying(half, -i64{choice} * kCells, size, 2 * size)});
  }
  const Cells enabled = enabledLanes(in.mask, size);
  visit(CellFlow{false, in.a,
                 in.op == RegisterOp::Duplicate
                     ? CellMap::copying(enabled, choice * (kCells - size), kCells, 0, size)
                     : CellMap::copying(enabled)});
  visit(CellFlow{false, in.b, CellMap::copying(~enabled)});
  ofMask(in, false, size, 0, visit);
}

template <class Visitor>
void ofOthers(const RegisterCompute& in, Visitor& visit) {
  using Op = RegisterOp;
  const u32 to = bytesOf(in.how.to());
  const u32 from = bytesOf(in.how.from());
  const Cells all = Cells::all();
  const auto gather = [&](u32 group, u32 pitch, u32 width) {
    visit(CellFlow{false, in.a, CellMap::mixing(enabledLanes(in.mask, from), 0, group, pitch, width), true});
    visit(CellFlow{false, in.mask, CellMap::mixing(Cells::inEach(from, 0, 1), 0, group, pitch, width), true});
  };
  if (isReduction(in.op)) {
    const bool withIndex = in.op == Op::Largest || in.op == Op::Smallest;
    gather(reducedCells(in), to, withIndex ? 2 * to : to);
  } else if (in.op == Op::Histogram || in.op == Op::CumulativeHistogram) {
    gather(kCells, 0, kCells);
    visit(CellFlow{false, in.c, CellMap::mixing(all, 0, to, to, to)});
  } else if (in.op == Op::CountEnabled) {
    visit(CellFlow{false, in.mask, CellMap::mixing(Cells::inEach(to, 0, 1), to, to, to, kCells), true});
  } else if (in.op == Op::Unpack) {
    visit(CellFlow{false, in.a, CellMap::mixing(all, in.how.choice() * kCells / 2, to, from, from)});
  } else if (in.op == Op::MaskFromBits) {
    visit(CellFlow{false, in.a, CellMap::mixing(all, in.scalar, 8 * to / from, 1, 1)});
  } else if (in.op == Op::BitsFromMask) {
    visit(CellFlow{false, in.a, CellMap::mixing(Cells::inEach(from, 0, 1), 0, 8 * from, 1, 1), true});
  }
}

}  // namespace flows

// Kernels clear memory by subtracting it from itself, whatever it holds.
inline bool cancelsItself(const RegisterCompute& in) {
  const Type type = in.how.from();
  const bool exact = type != Type::F16 && type != Type::BF16 && type != Type::F32;
  if (in.op != RegisterOp::Xor && (in.op != RegisterOp::Sub || !exact)) return false;
  if (in.a == in.b) return true;
  bool same = in.a->load != 0 && in.a->load == in.b->load;
  for (u32 i = 0; i < kCells && same; ++i) same = in.a->bytes[i] == in.b->bytes[i];
  return same;
}

// What an instruction under MODE_MERGING leaves as it was.
inline Cells keptCells(const RegisterCompute& in) {
  if (!in.how.merges()) return {};
  if (isLanewise(in.op)) return ~LaneLayout(in).written(in.mask);
  return isReduction(in.op) ? Cells{} : ~enabledLanes(in.mask, bytesOf(in.how.to()));
}

// Calls `visit` with each CellFlow. Those of an instruction that only moves bytes say all that it does.
template <class Visitor>
void forEachFlow(const RegisterCompute& in, Visitor&& visit) {
  const auto ifGiven = [&visit, cancels = cancelsItself(in)](const CellFlow& flow) {
    if (flow.from != nullptr && !cancels) visit(flow);
  };
  if (isLanewise(in.op)) {
    flows::ofLanes(in, ifGiven);
  } else if (in.op <= RegisterOp::Not) {
    flows::ofLogic(in, ifGiven);
  } else if (onlyMoves(in.op)) {
    flows::ofMoves(in, ifGiven);
  } else {
    flows::ofOthers(in, ifGiven);
  }
  if (const Cells kept = keptCells(in); kept.any()) visit(CellFlow{false, in.dst, CellMap::copying(kept)});
}

}  // namespace npusan
