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

// The parts of the program that kernels may reach through GM pointers: its constants, and the variables that
// device code names. The host's other variables are not GM.
struct ProgramData {
  PointerRange hull;
  const PointerRange* parts;  // sorted and disjoint
  u64 count;

  // Null if the pointer is in none.
  const PointerRange* partAt(u64 pointer) const { return hull.contains(pointer) ? search(pointer) : nullptr; }

  [[gnu::noinline, gnu::pure]] const PointerRange* search(u64 pointer) const {
    const PointerRange* part = parts;
    for (u64 left = count; left > 1; left -= left / 2) {
      if (part[left / 2].begin <= pointer) part += left / 2;
    }
    return part->contains(pointer) ? part : nullptr;
  }
};

struct CoreArea {
  CoreState state;  // the record functions' mirror of the special registers
  PointerRange stack;
  PointerRange image;  // of the program or library that holds the kernel
  ProgramData data;
  u64 lastSite;       // the pc of the latest record function to run
  u32 openFunctions;  // vector functions nest, and only the outermost counts
  u32 lastValue;      // that has been put in a register
  u32 valuesBefore;   // the open function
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
