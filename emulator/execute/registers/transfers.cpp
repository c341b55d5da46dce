// Loads and stores of registers.
#include <algorithm>

#include "emulator/execute/registers.h"
#include "emulator/numbers/elements.h"
#include "plugin/decode/register_routes.h"

namespace npusan::model {
namespace {

void loadRegister(Core& core, Address address, const TransferRoute& route) {
  std::array<u8, kCells> bytes{};
  route.map.forEachRun(Cells::all(), route.list, [&](const CellMap::Run& run) {
    core.read(address + run.place, &bytes[run.cell], run.size);
    if (run.mixes) std::fill_n(&bytes[run.cell], run.count, u8{bytes[run.cell]});
  });
  std::ranges::copy(bytes, route.data->bytes);
}

void storeRegister(Core& core, Address address, const TransferRoute& route) {
  route.map.forEachRun(Cells::all(), route.list, [&](const CellMap::Run& run) {
    core.write(address + run.place, route.data->bytes + run.cell, run.size);
  });
}

void holdTail(const RegisterTransfer& in) {
  const unaligned::Split split(in);
  split.taken.forEachRun(Cells::all(), {}, [&](const CellMap::Run& run) {
    std::copy_n(in.data->bytes + run.place, run.count, in.second->bytes + run.cell);
  });
  storeElement<u32>(in.second->bytes + unaligned::kHeldCellsAt, split.held().words[0]);
  storeElement<u32>(in.second->bytes + unaligned::kNextAddressAt, in.address.offset + in.count);
}

}  // namespace

void transfer(Core& core, const RegisterTransfer& in) {
  forEachRoute(in, [&](const TransferRoute& route) {
    in.stores() ? storeRegister(core, in.address, route) : loadRegister(core, in.address, route);
  });
  if (in.op >= TransferOp::Append) holdTail(in);
  if (in.op == TransferOp::Prime || in.op == TransferOp::LoadUnaligned)
    storeElement(in.second->bytes + unaligned::kPrimedBlockAt,
                 unaligned::endOfBlock(in.address.offset + in.count));
}

}  // namespace npusan::model
