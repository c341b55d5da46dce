#include "tests/emulator/vector_bench.h"

#include <map>

#define NPUSAN_PLATFORM_HEADER "emulator/launch/platform.h"
#include "plugin/record/record_functions.h"

namespace npusan::test {
namespace {

// Records the call if there is a MemInfo, and otherwise runs it.
using Caller = void (*)(MemInfo*, const Variant&, const Words&);

template <class Result, class... Parameters>
std::index_sequence_for<Parameters...> operandsOf(Result (*)(const Context&, Parameters...));

template <auto Decoder>
void callWith(MemInfo* memInfo, const Variant& variant, const Words& words) {
  [&]<size_t... I>(std::index_sequence<I...> /*operands*/) {
    if (memInfo != nullptr) return report<Decoder>(memInfo, 0, 0, variant, words.at(I)...);
    model::issue<Decoder>(variant, words.at(I)...);
  }(decltype(operandsOf(Decoder)){});
}

#define CALLER(decoder) {#decoder, callWith<&decode::decoder>}
#define CALLERS(decoder) CALLER(decoder), CALLER(decoder##Packed)
#define EVERY_CALLER(decoder) CALLERS(decoder), CALLER(andModes<decode::decoder>)

Caller callerOf(const table::Overload& overload) {
  static const std::map<std::string_view, Caller> kCallers = {EVERY_CALLER(fill),
                                                              EVERY_CALLER(unary),
                                                              EVERY_CALLER(withScalar),
                                                              CALLER(shiftRightInModes),
                                                              EVERY_CALLER(shiftLeft),
                                                              CALLERS(shiftRight),
                                                              EVERY_CALLER(binary),
                                                              CALLERS(binaryAndFlag),
                                                              CALLER(binaryInModesAndFlag),
                                                              CALLERS(requantise),
                                                              EVERY_CALLER(compareToCmpMask),
                                                              EVERY_CALLER(compare),
                                                              EVERY_CALLER(compareScalar),
                                                              CALLERS(select),
                                                              CALLER(selectInMode),
                                                              CALLER(andModes<decode::selectInMode>),
                                                              CALLER(loadCmpMask),
                                                              CALLER(storeCmpMask),
                                                              EVERY_CALLER(reduce),
                                                              CALLERS(sum),
                                                              CALLERS(extreme),
                                                              CALLERS(broadcast),
                                                              CALLERS(gather),
                                                              CALLERS(gatherBlocks),
                                                              CALLERS(compact),
                                                              CALLERS(squeeze),
                                                              CALLER(squeezeAsBinary),
                                                              CALLER(transpose),
                                                              CALLER(setBlockList),
                                                              CALLER(loadBlockList),
                                                              CALLERS(transposeBlocks),
                                                              CALLERS(transposeHalfBlocks),
                                                              CALLERS(sort),
                                                              CALLER(requantiseToHalf),
                                                              CALLER(extremeInModes),
                                                              CALLER(loadBlockListAt),
                                                              CALLER(transposeImage),
                                                              CALLER(proposalField),
                                                              CALLER(sortProposals),
                                                              CALLER(mergeProposals),
                                                              CALLERS(merge)};
  const auto found = kCallers.find(overload.form->decoder);
  if (found == kCallers.end()) throw std::logic_error("the bench cannot call " + overload.label);
  return found->second;
}

}  // namespace

VectorBench::VectorBench(Chip chip)
    : crossCore_(kShape),
      running_(chip, kShape, 0, gm_, crossCore_, fiber_),
      rings_(4096, OnFull::Wait, [this](const CoreRecords& records) { drained_ += records.records; }) {
  rings_.reserve(1, 1);
  rings_.assign(0, 0, core());
  model::current = {&running_, &rings_, 0};
}

const table::Overload& VectorBench::find(std::string_view name, size_t operands, Type source) {
  for (const table::Overload& overload : table::overloads()) {
    const bool typeFits = source == Type::Void || overload.variant.types[1] == source;
    if (overload.row->name == name && overload.parameters.size() == operands && typeFits) return overload;
  }
  throw std::logic_error("no such overload of " + std::string(name));
}

Recorded VectorBench::record(const table::Overload& overload, const Words& words) {
  callerOf(overload)(rings_.memInfo(), overload.variant, words);
  rings_.drain(0, false);
  Recorded recorded{std::exchange(drained_, {})};
  RecordHead head{};
  for (std::string_view rest = recorded.bytes; !rest.empty() && decodeRecord(rest, head, recorded.record);) {
    if (const auto* data = std::get_if<OperandData>(&recorded.record)) {
      recorded.data.insert(recorded.data.end(), data->values, data->values + data->count);
    }
  }
  return recorded;
}

void VectorBench::execute(const table::Overload& overload, const Words& words) {
  callerOf(overload)(nullptr, overload.variant, words);
}

Recorded VectorBench::call(std::string_view name, const Words& words, Type source) {
  const table::Overload& overload = find(name, words.size(), source);
  Recorded recorded = record(overload, words);
  execute(overload, words);
  return recorded;
}

void VectorBench::set(Register name, u64 value) {
  core().state.registers[name] = rings_.memInfo()->area(0)->state.registers[name] = value;
}

void VectorBench::setMask(u64 high, u64 low) {
  set(Register::Ctrl, ctrl::withCountMode(core().state.registers[Register::Ctrl], false));
  set(Register::MaskHigh, high);
  set(Register::MaskLow, low);
}

void VectorBench::setCount(u64 count) {
  setMask(0, count);
  set(Register::Ctrl, ctrl::withCountMode(core().state.registers[Register::Ctrl], true));
}

}  // namespace npusan::test
