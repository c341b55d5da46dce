// Where in UB each byte of a register is loaded from or stored to. Freestanding C++17.
#pragma once

#include "plugin/decode/registers.h"

namespace npusan {

// One register's part in a transfer. Places count from the transfer's address.
struct TransferRoute {
  VectorRegister* data;
  CellMap map;
  u32 alignment = kBlockBytes;
  PlaceList list{};
  TransferFlaw flaw = TransferFlaw::None;
};

// The register for unaligned accesses has a block of data, and then these words.
namespace unaligned {
constexpr u32 kHeldCellsAt = kBlockBytes;        // of stores: a bit for each byte of the block that it holds
constexpr u32 kPrimedBlockAt = kBlockBytes + 4;  // of loads: the end of the block that it holds
constexpr u32 kNextAddressAt = kBlockBytes + 8;  // of stores: where the last one ended

// A store that does not go on from the last one loses that one's tail.
inline bool dropsTail(const RegisterTransfer& in) {
  return in.second->unsignedAt(kHeldCellsAt, 4) != 0 &&
         in.second->unsignedAt(kNextAddressAt, 4) != in.address.offset;
}
inline Cells heldBefore(const RegisterTransfer& in) {
  return {{dropsTail(in) ? 0 : in.second->unsignedAt(kHeldCellsAt, 4), 0, 0, 0}};
}
constexpr u32 endOfBlock(u64 address) { return address - address % kBlockBytes + kBlockBytes; }

// An unaligned store writes up to the last end of a block, and its register takes the rest.
struct Split {
  explicit Split(const RegisterTransfer& in) {
    if (in.op != TransferOp::Append) return;
    const i64 start = in.address.offset % kBlockBytes;
    const i64 end = start + (in.count < 0 ? 0 : in.count > kCells ? kCells : in.count);
    if (end < kBlockBytes) {
      kept = heldBefore(in);
      taken = CellMap::copying(Cells::range(start, end), -start);
    } else {
      written = end - end % kBlockBytes - start;
      taken = CellMap::copying(Cells::range(0, end % kBlockBytes), written);
    }
  }
  Cells held() const { return kept | ~taken.skipped; }

  i64 written = 0;                       // bytes of the data register
  Cells kept{};                          // of what the other register held
  CellMap taken = CellMap::copying({});  // by that register, from the data register
};
}  // namespace unaligned

namespace routes {

// Distributions are numbered as Dist and DistVST in toolkit/include/npusan_registers/types.h.
template <class Visitor>
void ofLoad(const RegisterTransfer& in, Visitor& visit) {
  const Cells all = Cells::all();
  const auto one = [&](Cells taken, u32 group, u32 pitch, u32 period, u32 alignment = kBlockBytes) {
    visit(TransferRoute{in.data, CellMap::copying(taken, 0, group, pitch, period), alignment});
  };
  const auto broadcast = [&](u32 size) { one(all, kCells, 0, size, size); };
  const auto unpack = [&](u32 size, u32 lane) { one(Cells::inEach(lane, 0, size), lane, size, size); };
  const auto everySecond = [&](u32 size) {
    one(all, size, 2 * size, size);
    if (in.second != nullptr) visit(TransferRoute{in.second, CellMap::copying(all, size, size, 2 * size)});
  };
  switch (in.how.choice()) {
    case 0: return one(all, kCells, 0, kCells);
    case 1: return broadcast(1);
    case 2: return broadcast(2);
    case 3: return broadcast(4);
    case 6: return one(all, 2, 1, 1);
    case 7: return one(all, 4, 2, 2);
    case 8:
    case 11: return everySecond(1);
    case 9:
    case 12: return everySecond(2);
    case 19: return everySecond(4);
    case 13: return unpack(1, 2);
    case 14: return unpack(2, 4);
    case 18: return unpack(4, 8);
    case 20: return unpack(1, 4);
    case 15: return broadcast(kBlockBytes);
    case 16: return one(all, kBlockBytes, 2, 2, 16);
    case 17: return one(all, kBlockBytes, 4, 4);
    default:
      return visit(TransferRoute{in.data, CellMap::copying({}), 1, {}, TransferFlaw::UnknownDistribution});
  }
}

template <class Visitor>
void ofStore(const RegisterTransfer& in, Visitor& visit) {
  const auto lanes = [&](u32 lane) {
    visit(TransferRoute{in.data, CellMap::copying(enabledLanes(in.mask, lane))});
  };
  const auto first = [&](u32 size) {
    visit(TransferRoute{in.data, CellMap::copying(Cells::range(0, size)), size});
  };
  const auto pack = [&](u32 lane, u32 size) {
    const Cells taken = enabledLanes(in.mask, lane) & Cells::inEach(lane, 0, size);
    visit(TransferRoute{in.data, CellMap::copying(taken, 0, lane, size, size)});
  };
  const auto interleave = [&](u32 size) {
    if (in.second != nullptr)
      visit(TransferRoute{in.second, CellMap::copying(Cells::all(), size, size, 2 * size)});
    visit(TransferRoute{in.data, CellMap::copying(Cells::all(), 0, size, 2 * size)});
  };
  switch (in.how.choice()) {
    case 0: return lanes(1);
    case 1: return lanes(2);
    case 2: return lanes(4);
    case 3: return first(1);
    case 4: return first(2);
    case 5: return first(4);
    case 6: return pack(2, 1);
    case 7: return pack(4, 2);
    case 10: return pack(8, 4);
    case 12: return pack(4, 1);
    case 8: return interleave(1);
    case 9: return interleave(2);
    case 11: return interleave(4);
    default:
      return visit(TransferRoute{in.data, CellMap::copying({}), 1, {}, TransferFlaw::UnknownDistribution});
  }
}

inline bool scattersClash(const RegisterTransfer& in, const u32* places, u32 lane) {
  bool rising = true;
  for (u32 i = 1; i < kCells / lane; ++i) rising = rising && places[i - 1] < places[i];
  for (u32 i = 0; i < kCells / lane && !rising; ++i) {
    for (u32 j = 0; j < i && in.mask->bytes[i * lane] != 0; ++j) {
      if (places[i] == places[j] && in.mask->bytes[j * lane] != 0 &&
          in.data->unsignedAt(i * lane, in.count) != in.data->unsignedAt(j * lane, in.count))
        return true;
    }
  }
  return false;
}

// An element that is narrower than its index lies at the start of the index's lane. The documents want the
// base aligned to a block, but the library's PhiloxRandom aligns it only to an element.
template <class Visitor>
void ofIndexed(const RegisterTransfer& in, Visitor& visit) {
  const u32 lane = bytesOf(in.how.from());
  const u32 size = in.count < lane ? in.count : lane;
  const Cells taken = enabledLanes(in.mask, lane) & Cells::inEach(lane, 0, size);
  u32 places[kCells];
  for (u32 i = 0; i < kCells / lane; ++i)
    places[i] = taken.has(i * lane) ? in.second->unsignedAt(i * lane, lane) * size : 0;
  const bool clash = in.stores() && scattersClash(in, places, lane);
  visit(TransferRoute{in.data,
                      CellMap::listing(taken, lane, size),
                      size,
                      {places, kCells / lane},
                      clash ? TransferFlaw::Clash : TransferFlaw::None});
}

template <class Visitor>
void ofListedBlocks(const RegisterTransfer& in, Visitor& visit) {
  constexpr u32 kBlocks = kCells / kBlockBytes;
  u32 places[kBlocks];
  Cells taken{};
  for (u32 block = 0; block < kBlocks; ++block) {
    places[block] = in.second->unsignedAt(4 * block, 4);
    if (in.mask->bytes[4 * block] != 0) taken |= Cells::range(block * kBlockBytes, (block + 1) * kBlockBytes);
  }
  visit(TransferRoute{
      in.data, CellMap::listing(taken, kBlockBytes, kBlockBytes), kBlockBytes, {places, kBlocks}});
}

template <class Visitor>
void ofUnalignedStore(const RegisterTransfer& in, Visitor& visit) {
  const i64 written = unaligned::Split(in).written;
  if (written > 0)
    visit(TransferRoute{in.data, CellMap::copying(Cells::range(0, written)), bytesOf(in.how.to())});
  const i64 start = in.address.offset % kBlockBytes;
  const Cells held = unaligned::heldBefore(in);
  if (held.any() && (written > 0 || in.op == TransferOp::Flush))
    visit(TransferRoute{in.second, CellMap::copying(held, -start), 1});
}

}  // namespace routes

// Calls `visit` with each TransferRoute.
template <class Visitor>
void forEachRoute(const RegisterTransfer& in, Visitor&& visit) {
  using Op = TransferOp;
  const u32 size = bytesOf(in.how.to());
  switch (in.op) {
    case Op::Load: return routes::ofLoad(in, visit);
    case Op::Store: return routes::ofStore(in, visit);
    case Op::LoadBytes:
    case Op::StoreBytes:
      return visit(TransferRoute{in.data, CellMap::copying(Cells::range(0, in.count)),
                                 in.count < kBlockBytes ? static_cast<u32>(in.count) : kBlockBytes});
    case Op::LoadBlocks:
    case Op::StoreBlocks: {
      // One enabled lane loads its whole block.
      const Cells taken = enabledLanes(in.mask, size).filled(in.stores() ? 1 : kBlockBytes);
      return visit(TransferRoute{in.data, CellMap::copying(taken, 0, kBlockBytes, in.count * kBlockBytes)});
    }
    case Op::Gather:
    case Op::Scatter: return routes::ofIndexed(in, visit);
    case Op::GatherBlocks: return routes::ofListedBlocks(in, visit);
    case Op::Prime: return;
    case Op::LoadUnaligned: {
      const bool primed =
          in.address.offset % kBlockBytes == 0 ||
          in.second->unsignedAt(unaligned::kPrimedBlockAt, 4) == unaligned::endOfBlock(in.address.offset);
      return visit(TransferRoute{in.data,
                                 CellMap::copying(Cells::all()),
                                 size,
                                 {},
                                 primed ? TransferFlaw::None : TransferFlaw::Unprimed});
    }
    case Op::Append:
    case Op::Flush: return routes::ofUnalignedStore(in, visit);
  }
}

}  // namespace npusan
