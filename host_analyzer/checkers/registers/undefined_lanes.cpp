#include "host_analyzer/checkers/registers/undefined_lanes.h"

#include "host_analyzer/checkers/kernel/undefined_flow.h"
#include "host_analyzer/footprint/registers.h"

namespace npusan {
namespace {

void addTaint(UndefinedLanes::PerCore& core, ValueId value, Cells cells, OriginId origin) {
  if (!cells.any() || origin == UndefinedReads::kRacing) return;
  core.taints.try_emplace(value, Cells{}, origin).first->second.cells |= cells;
}

}  // namespace

std::optional<UndefinedLanes::Taint> UndefinedLanes::taintOf(ValueId value, const Actor& reader,
                                                             const PerCore& core) const {
  if (value != kUnsetValue) {
    const auto known = core.taints.find(value);
    return known != core.taints.end() ? std::optional(known->second) : std::nullopt;
  }
  return Taint{Cells::all(), undefined_->reads().noteRegister(reader.stack, [&] {
                 return fault::UndefinedOrigin{fault::Undefinedness::UnsetRegister, Register::Inert,
                                               context_->siteOf(reader, "first read"), context_->kernel};
               })};
}

void UndefinedLanes::on(const Started<RegisterFlow>& event, PerCore& core) const {
  const RegisterFlow& flow = event.record;
  if (!undefined_->trusted() || event.actor.traits.unchecked) return;
  if (const std::optional<Taint> source = taintOf(flow.from, event.actor, core))
    addTaint(core, flow.to, dependentsOf(flow, event.data, source->cells), source->origin);
}

// What a faulty instruction gives counts as defined.
void UndefinedLanes::follow(MemoryEvent event, PerCore& core) const {
  if (!undefined_->trusted() || event.faulty || event.actor.traits.unchecked) return;
  if (const auto* record = std::get_if<RegisterLoad>(event.values.record())) load(event, *record, core);
  if (const auto* record = std::get_if<RegisterStore>(event.values.record())) store(event, *record, core);
}

void UndefinedLanes::load(const MemoryEvent& event, const RegisterLoad& record, PerCore& core) const {
  const auto defined = [](const Touch& touch) { return touch.buffer->values.allDefined(touch.region); };
  if (undefined_->strict() || std::ranges::all_of(event.touches, defined)) return;
  UndefinedFlow flow(event, *context_, *memory_, undefined_->reads(), task_);
  record.map.forEachRun(Cells::all(), placesOf(event.values.data()), [&](const CellMap::Run& run) {
    const Address start = record.address + run.place;
    flow.load(start, run.size, [&](Range bytes, OriginId origin) {
      const i64 first = run.cell + (bytes.begin - static_cast<i64>(start.offset));
      addTaint(core, record.value, Cells::range(first, first + (run.mixes ? run.count : bytes.size())),
               origin);
    });
  });
}

void UndefinedLanes::store(const MemoryEvent& event, const RegisterStore& record, const PerCore& core) const {
  const std::optional<Taint> taint = taintOf(record.value, event.actor, core);
  if (!taint) return;
  UndefinedFlow flow(event, *context_, *memory_, undefined_->reads(), task_);
  record.map.forEachRun(taint->cells, placesOf(event.values.data()), [&](const CellMap::Run& run) {
    flow.taint(record.address + run.place, run.size, taint->origin);
  });
  flow.apply();
}

}  // namespace npusan
