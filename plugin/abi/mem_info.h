// The block of GM that the host hands to an instrumented kernel. Freestanding C++17.
//
//   | MemInfo | CoreArea 0, its ring's bytes | CoreArea 1, its ring's bytes | ...
#pragma once

#include "plugin/abi/context.h"
#include "recorder/ring/ring.h"

namespace npusan {

struct PointerRange {
  u64 begin;
  u64 size;
  constexpr bool contains(u64 pointer) const { return pointer - begin < size; }
};

struct CoreArea {
  CoreState state;  // the record functions' mirror of the special registers
  PointerRange stack;
  PointerRange image;  // the program's constants and globals
  // The part of the stack that holds variables without an initialiser. The rest is not recorded.
  u64 watchedBegin;
  u64 watchedEnd;
  u64 lastSite;  // the pc of the latest record function to run
  RingHeader ring;
};

struct alignas(CoreArea) MemInfo {
  static constexpr u64 kMagic = 0x314E4153'55504E00;
  u64 magic;
  u64 cores;
  u64 bytesPerCore;

  CoreArea* area(u64 core) {
    return reinterpret_cast<CoreArea*>(reinterpret_cast<u8*>(this + 1) + core * bytesPerCore);
  }
};

}  // namespace npusan
