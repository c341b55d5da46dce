#include "host_analyzer/replay/used_lanes.h"

#include <ranges>

#include "host_analyzer/footprint/registers.h"
#include "recorder/dump/any_record.h"

namespace npusan {
namespace {

template <class Family>
Family fieldsOfRaw(const RawRecord& raw) {
  RecordHead head{};
  Family record{};
  raw.decodeAs(head, record);
  return record;
}

}  // namespace

// False if it is not numbered in turn.
bool UsedLanes::noteValue(ValueId value) {
  if (value == used_.size()) used_.emplace_back();
  return knows(value);
}

bool UsedLanes::readFunction(std::string_view records) {
  if (bytesRead_ == 0) used_.assign(kConstantValue + 1, {});
  for (std::string_view rest = records.substr(bytesRead_); !rest.empty();) {
    const RawRecord raw = RawRecord::takeFrom(rest);
    if (raw.tag == OperandData::kTag) {
      const auto data = fieldsOfRaw<OperandData>(raw);
      places_.insert(places_.end(), data.values,
                     data.values + std::min<u32>(data.count, OperandData::kCapacity));
      continue;
    }
    if (raw.tag == RegisterFlow::kTag) {
      const auto flow = fieldsOfRaw<RegisterFlow>(raw);
      if (noteValue(flow.to) && flow.from < flow.to)
        steps_.emplace_back(flow, placesTaken_, places_.size() - placesTaken_);
    } else if (raw.tag == RegisterLoad::kTag) {
      noteValue(fieldsOfRaw<RegisterLoad>(raw).value);
    } else if (raw.tag == RegisterStore::kTag) {
      if (const auto store = fieldsOfRaw<RegisterStore>(raw); knows(store.value))
        used_[store.value] |= ~store.map.skipped;
    } else if (raw.tag == VectorFunction::kTag || raw.tag == Trap::kTag) {
      for (const Step& step : steps_ | std::views::reverse) {
        if (const Cells used = used_[step.flow.to]; used.any())
          used_[step.flow.from] |=
              sourcesOf(step.flow, std::span(places_).subspan(step.firstPlace, step.places), used);
      }
      steps_.clear();
      places_.clear();
      placesTaken_ = bytesRead_ = 0;
      return true;
    }
    placesTaken_ = places_.size();
  }
  bytesRead_ = records.size();
  return false;
}

}  // namespace npusan
