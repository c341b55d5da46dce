// The sanitizer's memory on the model: one ring for each core that a launch has at a time, and the drain of
// each.
#pragma once

#include <atomic>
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

  // Rings of the same sort, for another thread.
  RingSet twin(Sink sink) const { return {ringBytes_, onFull_, std::move(sink)}; }
  // Hands on what a twin has drained.
  void deliver(const CoreRecords& records);

  // Before each launch that uses it.
  void reserve(u64 seats, LaunchNumber launch);

  // Gives a seat's ring, empty, to a core of the launch.
  void assign(u32 seat, u32 coreIndex, const Core& core);

  void drain(u32 seat, bool returned);
  // The seat's core is about to run code that writes no records.
  void noteUnseenCode(u32 seat);
  // Such code may have set special registers, of which the record functions keep a copy.
  void catchUp(u32 seat, const Core& core);
  // For a signal handler: the rings and the sink may be half-way through a change.
  bool draining() const { return draining_; }

  MemInfo* memInfo() const { return memInfo_.get(); }

 private:
  struct Tenant {
    u32 core;
    RingReader reader;
    bool ranUnseenCode = false;
  };

  void setDraining(bool draining);

  u64 ringBytes_;
  OnFull onFull_;
  Sink sink_;
  std::unique_ptr<MemInfo, decltype(&std::free)> memInfo_{nullptr, std::free};
  std::vector<std::optional<Tenant>> tenants_;
  LaunchNumber launch_ = 0;
  std::string drained_;
  std::atomic<bool> draining_ = false;
};

}  // namespace npusan::model
