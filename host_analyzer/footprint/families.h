// A family of instructions that touches memory has a describe(), and a trace() if values pass through it.
#pragma once

#include "host_analyzer/footprint/moves.h"
#include "host_analyzer/footprint/registers.h"
#include "host_analyzer/footprint/scalar.h"
#include "host_analyzer/footprint/threads.h"
#include "host_analyzer/footprint/vector.h"
#include "recorder/dump/any_record.h"

namespace npusan {

template <class Family>
concept TouchesMemory = requires(const Family& record, Footprint& footprint) { describe(record, footprint); };

// The families that touch no memory. Synchronisation is among them: the replay gives it its meaning.
using FamiliesWithoutFootprint =
    TypeList<ThreadsBegin, ThreadsEnd, LaneClash, ThreadBarrier, ThreadFence, ThreadFlush, ThreadsStuck,
             ThreadUnset, ThreadTrap, StackVariable, UnsetValue, SetRegister, CallFrame, Trap, Unmodelled,
             OperandData, TensorOperand, TensorOrigin, QueueEvent, BufferCarved, RuleInDoubt, Narrowing,
             SetFlag, WaitFlag, Barrier, HardwareFlag, CrossCoreSignal, CrossCoreWait, BufferLock, CacheFlush,
             DataBarrier, SoftSync, MessageMark, ReadResult, NdDmaCacheFlush, Preload, StackDepth,
             SetBlockList, VectorFunction, RegisterFlow, UnalignedTail, MemoryBarrier>;

template <class Family, class... Listed>
consteval bool statesItsFootprint(TypeList<Listed...> /*withoutFootprint*/) {
  constexpr bool kHasNone = (std::is_same_v<Family, Listed> || ...);
  static_assert(TouchesMemory<Family> || kHasNone,
                "this family would go unchecked: declare describe(const Family&, Footprint&) in "
                "host_analyzer/footprint/, or if it touches no memory, add it to FamiliesWithoutFootprint");
  static_assert(!TouchesMemory<Family> || !kHasNone,
                "this family has a describe(): take it out of FamiliesWithoutFootprint");
  return true;
}

void describeAny(const Record& record, Footprint& footprint);
// False if the family has no trace().
bool traceAny(const Record& record, Flow& flow);

}  // namespace npusan
