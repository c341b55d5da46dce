// Record functions of vector functions. They number the values in registers, and record where each comes
// from. Freestanding C++17.
#pragma once

#include "plugin/decode/register_flows.h"
#include "plugin/decode/register_routes.h"
#include "plugin/record/recorder.h"

namespace npusan {

// A core numbers its values throughout, and records count from the function's start. Registers die with their
// function.
inline ValueId recordedId(const CoreArea& area, ValueId value) {
  return value <= kConstantValue      ? value
         : value <= area.valuesBefore ? kUnsetValue
                                      : value - area.valuesBefore + kConstantValue;
}

// A value that is being made.
class NewValue {
 public:
  explicit NewValue(const Recorder& recorder) : recorder_(&recorder) {}

  ValueId id() const { return recordedId(recorder_->area(), id_); }
  void number() {
    if (id_ == kConstantValue) id_ = ++recorder_->area().lastValue;
  }

  void dependOn(const VectorRegister* source, const CellMap& map, bool spreads = false, PlaceList list = {}) {
    if (source == nullptr || source->value == kConstantValue) return;
    send(list);
    number();
    recorder_->write(RegisterFlow{id(), recordedId(recorder_->area(), source->value), spreads, map});
  }
  void send(PlaceList list) const {
    if (list.count == 0) return;
    OperandDataWriter writer(*recorder_);
    for (u64 i = 0; i < list.count; ++i) writer.add(list.values[i]);
  }

  void putIn(VectorRegister& target) const {
    const PointerRange& stack = recorder_->area().stack;
    target.value = id_;
    target.load = 0;
    target.variable = static_cast<u32>(stack.begin + stack.size - __builtin_bit_cast(u64, &target));
  }

 private:
  const Recorder* recorder_;
  ValueId id_ = kConstantValue;
};

inline void record(const Recorder& recorder, const VectorFunction& function) {
  CoreArea& area = recorder.area();
  if (function.entering ? area.openFunctions++ > 0 : --area.openFunctions > 0) return;
  area.valuesBefore = ++area.lastValue;
  recorder.write(function);
}

inline void record(const Recorder& recorder, const RegisterCompute& in) {
  NewValue first(recorder);
  NewValue second(recorder);
  forEachFlow(in, [&](const CellFlow& flow) {
    (flow.toSecond ? second : first).dependOn(flow.from, flow.map, flow.spreads, flow.list);
  });
  if (in.secondDst != nullptr) second.putIn(*in.secondDst);
  first.putIn(*in.dst);
}

// What is transferred in a lane also depends on that lane of the mask and of the indices.
inline void dependOnSteering(NewValue& value, const RegisterTransfer& in, const TransferRoute& route) {
  const Cells taken = ~route.map.skipped;
  const u32 lane = route.map.listed ? route.map.group() : bytesOf(in.how.to());
  const u32 pitch = in.op == TransferOp::GatherBlocks ? sizeof(u32) : lane;
  value.dependOn(in.mask, CellMap::mixing(taken, 0, lane, pitch, 1));
  if (route.map.listed) value.dependOn(in.second, CellMap::mixing(taken, 0, lane, pitch, pitch));
}

inline void record(const Recorder& recorder, const TransferAs<RegisterLoad>& in) {
  forEachRoute(in, [&](const TransferRoute& route) {
    NewValue value(recorder);
    value.number();
    dependOnSteering(value, in, route);
    value.putIn(*route.data);
    if (in.op == TransferOp::Load && in.second == nullptr)
      route.data->load = in.address.offset << 8U | (in.how.choice() + 1);
    value.send(route.list);
    recorder.write(RegisterLoad{in.address, static_cast<u8>(route.alignment), value.id(),
                                route.data->variable, route.map, route.flaw});
  });
}

inline void recordTail(const Recorder& recorder, const RegisterTransfer& in) {
  const unaligned::Split split(in);
  if (in.op == TransferOp::Append) {
    NewValue tail(recorder);
    if (split.kept.any()) tail.dependOn(in.second, CellMap::copying(split.kept));
    tail.dependOn(in.data, split.taken);
    tail.putIn(*in.second);
  }
  recorder.write(UnalignedTail{in.second->variable,
                               static_cast<u8>(__builtin_popcountll(split.held().words[0])),
                               unaligned::dropsTail(in)});
}

inline void record(const Recorder& recorder, const TransferAs<RegisterStore>& in) {
  // Nothing else would show it, as such a mask enables no lane on the model.
  const bool hasUnsetMask = in.mask != nullptr && recordedId(recorder.area(), in.mask->value) == kUnsetValue;
  forEachRoute(in, [&](const TransferRoute& route) {
    if (hasUnsetMask && !(~route.map.skipped).any()) recorder.write(UnsetValue{ValueUse::Operand, 0});
    NewValue steered(recorder);
    dependOnSteering(steered, in, route);
    const bool isSteered = steered.id() != kConstantValue;
    if (isSteered) steered.dependOn(route.data, CellMap::copying(Cells::all()));
    steered.send(route.list);
    recorder.write(RegisterStore{{in.address, static_cast<u8>(route.alignment),
                                  isSteered ? steered.id() : recordedId(recorder.area(), route.data->value),
                                  route.data->variable, route.map, route.flaw}});
  });
  if (in.op >= TransferOp::Append) recordTail(recorder, in);
}

}  // namespace npusan
