// The sanitizer's memory on the model: one ring for each physical core, and the drain of each.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "emulator/memory/core.h"
#include "recorder/dump/messages.h"
#include "recorder/ring/ring_reader.h"

namespace npusan::model {

class RingSet {
 public:
  using Sink = std::function<void(const CoreRecords&)>;

  RingSet(u64 ringBytes, OnFull onFull, Sink sink)
      : ringBytes_(ringBytes), onFull_(onFull), sink_(std::move(sink)) {}

  void reserve(u64 seats);

  // Gives a seat's ring, empty, to a core of the launch.
  void assign(u32 seat, u32 coreIndex, const Core& core);

  void drain(u32 seat, bool returned);

  MemInfo* memInfo() const { return memInfo_.get(); }

 private:
  struct Tenant {
    u32 core;
    RingReader reader;
  };

  u64 ringBytes_;
  OnFull onFull_;
  Sink sink_;
  std::unique_ptr<MemInfo, decltype(&std::free)> memInfo_{nullptr, std::free};
  std::vector<std::optional<Tenant>> tenants_;
  std::string drained_;
};

}  // namespace npusan::model
