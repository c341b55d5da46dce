// One core, whose ring is never full.
#pragma once

namespace npusan {

u32 Platform::coreId() { return 0; }
u64 Platform::loadAcquire(const u64* word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
void Platform::storeRelease(u64* word, u64 value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }
void Platform::writeBack(const u8* /*bytes*/, u64 /*size*/) {}
void Platform::waitForReader() { __builtin_trap(); }
u8 Platform::loadUb(u64 /*offset*/) { return 0; }

}  // namespace npusan
