#include "host_analyzer/footprint/registers.h"

namespace npusan {
namespace {

// Joins the runs of a transfer into as few regions as it easily can.
class RunJoiner {
 public:
  explicit RunJoiner(const Footprint::Builder& operand) : operand_(operand) {}

  void add(Range run) {
    if (!open_.empty() && open_.begin <= run.begin && run.begin <= open_.end) {
      open_.end = std::max(open_.end, run.end);
    } else {
      close(std::exchange(open_, run));
    }
  }
  void finish() {
    close(open_);
    emit();
  }

 private:
  void close(Range run) {
    if (run.empty()) return;
    if (copies_.count == 1) copies_.pitch = run.begin - first_.begin;
    if (copies_.count == 0 || run.size() != first_.size() ||
        run.begin != first_.begin + copies_.count * copies_.pitch) {
      emit();
      first_ = run;
    }
    ++copies_.count;
  }
  void emit() {
    if (copies_.count > 0) operand_.add(first_.begin, first_.size(), {std::exchange(copies_, {0, 0})});
  }

  Footprint::Builder operand_;
  Range open_;
  Range first_;
  Dim copies_{0, 0};
};

void describeTransfer(const RegisterLoad& transfer, const Footprint::Builder& operand, Footprint& footprint) {
  RunJoiner runs(operand);
  transfer.map.forEachRun(Cells::all(), placesOf(footprint.data),
                          [&](const CellMap::Run& run) { runs.add({run.place, run.place + run.size}); });
  runs.finish();
  if (transfer.flaw == TransferFlaw::UnknownDistribution) footprint.unknownOption = "a distribution";
  footprint.require(transfer.flaw != TransferFlaw::Unprimed,
                    "a vldas (LoadUnAlignPre) at this address first");
  footprint.require(transfer.flaw != TransferFlaw::Clash, "a different index in each enabled lane");
}

// Each lane goes with some cells of the same lane, as in all arithmetic.
bool staysInLane(const CellMap& map) {
  const u32 lane = map.group();
  return !map.listed && map.period() == 1 && lane <= sizeof(u64) && map.pitch == lane && map.offset >= 0 &&
         map.offset + i64{map.width} <= lane;
}
bool isIdentity(const CellMap& map) { return !map.listed && map.period() == kCells && map.offset == 0; }

Cells imageOf(const CellMap& map, PlaceList list, Cells cells) {
  cells = cells & ~map.skipped;
  if (isIdentity(map)) return cells;
  if (staysInLane(map)) return cells.filled(map.group()) & Cells::inEach(map.group(), map.offset, map.width);
  Cells image{};
  map.forEachRun(cells, list,
                 [&](const CellMap::Run& run) { image |= Cells::range(run.place, run.place + run.size); });
  return image;
}

Cells preimageOf(const CellMap& map, PlaceList list, Cells places) {
  if (isIdentity(map)) return places & ~map.skipped;
  if (staysInLane(map))
    return (places & Cells::inEach(map.group(), map.offset, map.width)).filled(map.group()) & ~map.skipped;
  Cells cells{};
  map.forEachRun(Cells::all(), list, [&](const CellMap::Run& run) {
    const Cells met = places & Cells::range(run.place, run.place + run.size);
    met.forEachStretch([&](i64 begin, i64 end) {
      const i64 shift = run.cell - run.place;
      cells |=
          run.mixes ? Cells::range(run.cell, run.cell + run.count) : Cells::range(begin + shift, end + shift);
    });
  });
  return cells;
}

}  // namespace

void describe(const RegisterLoad& load, Footprint& footprint) {
  const Footprint::Builder operand = footprint.reads(load.address, load.alignment);
  operand->demand = Demand::InRegister;
  describeTransfer(load, operand, footprint);
  if (!load.map.listed || load.map.group() != kBlockBytes) return;
  load.map.forEachRun(Cells::all(), placesOf(footprint.data), [&](const CellMap::Run& run) {
    footprint.require((run.place - run.cell) % kBlockBytes == 0, "offsets that are multiples of 32");
  });
}

void describe(const RegisterStore& store, Footprint& footprint) {
  describeTransfer(store, footprint.writes(store.address, store.alignment), footprint);
}

Cells dependentsOf(const RegisterFlow& flow, std::span<const u32> data, Cells sources) {
  return (flow.spreads ? imageOf : preimageOf)(flow.map, placesOf(data), sources);
}

Cells sourcesOf(const RegisterFlow& flow, std::span<const u32> data, Cells results) {
  return (flow.spreads ? preimageOf : imageOf)(flow.map, placesOf(data), results);
}

}  // namespace npusan
