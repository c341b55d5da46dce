// Decoders of synchronisation. The hardware keeps only the low bits of every id.
#pragma once

#include "plugin/abi/context.h"
#include "recorder/records/sync.h"

namespace npusan {

constexpr Pipe toPipe(u64 number) {
  return number < indexOf(Pipe::Invalid) ? static_cast<Pipe>(number) : Pipe::Invalid;
}

namespace decode {

NPUSAN_OPERAND(PipeOperand, "pipe_t");
NPUSAN_OPERAND(BufferOperand, "mem_t");
NPUSAN_OPERAND(ScopeOperand, "mem_dsb_t");
NPUSAN_OPERAND(CachedPointer, "@0 const volatile void*");

template <class Flag>
constexpr Flag flag(const Context& /*at*/, PipeOperand from, PipeOperand to, u64 id) {
  return {toPipe(from.value), toPipe(to.value), static_cast<u8>(id % kEventIds)};
}

constexpr Barrier barrier(const Context& /*at*/, PipeOperand pipe) { return {toPipe(pipe.value)}; }

constexpr HardwareFlag hardwareFlag(const Context& at, PipeOperand from, PipeOperand to, u64 id,
                                    BufferOperand buffer, bool isVirtual) {
  // mem_t starts at L1 and runs in the order of Space.
  const u64 space = buffer.value + indexOf(Space::L1);
  return {at.op<bool>(),
          toPipe(from.value),
          toPipe(to.value),
          static_cast<u8>(id % kEventIds),
          space <= indexOf(Space::BT) ? static_cast<Space>(space) : Space::GM,
          isVirtual};
}

constexpr CrossCoreSignal signalOf(Pipe pipe, u64 message) {
  return {pipe, static_cast<CrossCoreMode>(bits(message, 5, 4)), static_cast<u8>(bits(message, 11, 8))};
}
constexpr CrossCoreSignal crossCoreSignal(const Context& /*at*/, PipeOperand pipe, u64 message) {
  return signalOf(toPipe(pipe.value), message);
}
constexpr CrossCoreWait crossCoreWait(const Context& /*at*/, i64 id) {
  return {Pipe::S, false, static_cast<u8>(static_cast<u64>(id) % kCrossCoreIds)};
}
constexpr CrossCoreWait crossCoreWaitOnPipe(const Context& /*at*/, PipeOperand pipe, i64 id) {
  return {toPipe(pipe.value), false, static_cast<u8>(static_cast<u64>(id) % kCrossCoreIds)};
}

// A cube core has 16 ids for each of its two vector cores.
constexpr CrossCoreSignal intraBlockSignal(const Context& /*at*/, PipeOperand pipe, u64 id) {
  return {toPipe(pipe.value), CrossCoreMode::IntraBlock, static_cast<u8>(id % (u64{2} * kCrossCoreIds))};
}
constexpr CrossCoreWait intraBlockWait(const Context& /*at*/, PipeOperand pipe, u64 id) {
  return {toPipe(pipe.value), true, static_cast<u8>(id % (u64{2} * kCrossCoreIds))};
}

constexpr BufferLock bufferLock(const Context& at, PipeOperand pipe, u64 id, bool nonBlocking) {
  return {at.op<bool>(), toPipe(pipe.value), static_cast<u8>(id < 255 ? id : 255), nonBlocking};
}

constexpr CacheFlush cacheFlush(const Context& at, CachedPointer pointer, u64 entireCache) {
  return {at.core.address(at.variant.spaces[0], pointer.value), entireCache != 0};
}
constexpr CacheFlush cacheFlushOf(const Context& at, CachedPointer pointer, u64 entireCache, u64 lines) {
  constexpr u64 kUbLinesOnly = 1;
  if (lines == kUbLinesOnly) return {{Space::UB, pointer.value}, entireCache != 0};
  return cacheFlush(at, pointer, entireCache);
}

constexpr CacheFlush cacheDiscard(const Context& /*at*/) { return {{Space::GM, 0}, true, true}; }
constexpr NdDmaCacheFlush ndDmaCacheFlush(const Context& /*at*/) { return {}; }

constexpr DataBarrier dataBarrier(const Context& /*at*/, ScopeOperand scope) {
  return {static_cast<u8>(scope.value)};
}

constexpr SoftSync softSyncAll(const Context& /*at*/, i32 cores, bool vectorOnly) {
  return {SoftSyncKind::SyncAll, cores, 0, vectorOnly};
}
constexpr SoftSync softSyncSlot(const Context& at, i32 block, i32 event, bool vectorOnly) {
  return {at.op<SoftSyncKind>(), block, event, vectorOnly};
}

}  // namespace decode
}  // namespace npusan
