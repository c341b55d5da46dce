// One core's registers and its view of memory. Bytes outside any buffer read as 0 and absorb writes.
#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <vector>

#include "emulator/memory/global_memory.h"
#include "plugin/abi/mem_info.h"

namespace npusan::model {

class GmChecksums;

class Core {
 public:
  Core(Chip chip, CoreKind kind, GlobalMemory& gm);

  CoreKind kind() const { return kind_; }
  GlobalMemory& gm() const { return *gm_; }

  // The host bytes behind a range that lies wholly in one buffer, or else null.
  u8* view(Address address, u64 size, bool forWriting);

  void read(Address src, void* bytes, u64 size);
  void write(Address dst, const void* bytes, u64 size, AtomicMode atomic = {});
  void copy(Address dst, Address src, u64 size, AtomicMode atomic = {});
  void fill(Address dst, u8 value, u64 size);

  template <class Value>
  Value load(Address src) {
    Value value;
    read(src, &value, sizeof value);
    return value;
  }
  template <class Value>
  void store(Address dst, Value value) {
    write(dst, &value, sizeof value);
  }

  // Differs after any write to GM or to its UB.
  u64 version() const { return gm_->version() + ubWrites_; }

  // The buffer that `address` is in or near.
  Window windowNear(Address address);

  CoreState state;
  // Host memory that the kernel may use through GM pointers.
  PointerRange stack{};
  ProgramData data{};
  // Of the program or library that holds the kernel.
  PointerRange image{};
  // By Owner. Null if the group has no such core.
  std::array<Core*, kEnumSize<Owner>> group{};
  bool sharesSsBuffer = false;
  // A quarter the size of L0B, and reached only by the sparse load and multiply.
  std::vector<u8> sparseIndices;
  // While set, a write that leaves GM as it was is no change to those who poll.
  bool comparesWrites = false;
  // If set, it is told of every access to GM.
  GmChecksums* checksums = nullptr;
  // Sees every access, in bounds or not. Tests hold this against the analyzer's footprints.
  std::function<void(Address, u64 size, bool write)> observer;

 private:
  void observe(Address address, u64 size, bool write) const {
    if (observer && size > 0) observer(address, size, write);
  }

  Window ssBuffer();
  // Before bytes change that another core may be polling.
  void noteChange(Address address, u64 size);

  // Of bytes that lie in one buffer, before they change.
  void addToChecksums(Address address, u64 size, bool reads, bool writes) const;

  CoreKind kind_;
  GlobalMemory* gm_;
  u64 ubWrites_ = 0;
  std::array<std::vector<u8>, kEnumSize<Space>> buffers_;  // made on first use
};

}  // namespace npusan::model
