// The record functions' platform on the CPU model. Its reader runs on the writer's own thread.
#pragma once

#include "emulator/launch/current_core.h"

namespace npusan {

u32 Platform::coreId() { return model::current.seat; }
u64 Platform::loadAcquire(const u64* word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
void Platform::storeRelease(u64* word, u64 value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }
void Platform::writeBack(const u8* /*bytes*/, u64 /*size*/) {}
void Platform::waitForReader() { model::current.rings->drain(model::current.seat, false); }
u8 Platform::loadUb(u64 offset) {
  model::RunningCore& running = model::currentCore();
  running.prepareVectorOperands();
  return running.core.load<u8>({Space::UB, offset});
}

}  // namespace npusan
