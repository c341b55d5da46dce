// A platform for a target with no operating system, libc or C++ library.
#pragma once

namespace npusan {

// On AMDGPU, whose address spaces are real, 3 is the memory local to a core.
using UbByte = __attribute__((address_space(3))) const volatile u8;

u32 Platform::coreId() { return __builtin_amdgcn_workgroup_id_x(); }
u64 Platform::loadAcquire(const u64* word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
void Platform::storeRelease(u64* word, u64 value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }
void Platform::writeBack(const u8* /*bytes*/, u64 /*size*/) { __builtin_amdgcn_buffer_wbinvl1(); }
void Platform::waitForReader() { __builtin_amdgcn_s_sleep(1); }
u8 Platform::loadUb(u64 offset) { return *reinterpret_cast<UbByte*>(offset); }

}  // namespace npusan
