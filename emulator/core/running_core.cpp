#include "emulator/core/running_core.h"

#include <algorithm>

namespace npusan::model {
namespace {

// A polling loop may read one turn ahead of its test, so a single idle turn proves nothing.
constexpr u32 kIdleTurnsOfEndlessLoop = 16;
// Any other loop that rereads the same few addresses yields now and then, and is taken to be
// waiting once it has done so this often with no core writing GM.
constexpr u32 kRereadsPerYield = 64;
// A yield makes held accesses take effect, so under other schedules it comes later.
constexpr u32 kRereadsPerDeferredYield = 1024;
constexpr u32 kRereadsOfWaitingLoop = 1U << 18U;

}  // namespace

RunningCore::RunningCore(Chip chip, const LaunchShape& shape, u32 index, GlobalMemory& gm,
                         CrossCoreSignals& crossCore, Fiber& fiber)
    : core(chip, shape.kindOf(index), gm), index_(index), fiber_(&fiber), crossCore_(&crossCore) {
  core.stack = fiber.stack();
  Registers& registers = core.state.registers;
  registers[Register::BlockIndex] = shape.blockOf(index);
  registers[Register::BlockCount] = shape.blocks;
  registers[Register::SubBlockIndex] = shape.subBlockOf(index);
  registers[Register::SubBlockCount] = shape.perBlock(core.kind());
  constexpr u64 kVersions[] = {0x200, 0x220, 0x310};
  registers[Register::ArchVersion] = kVersions[indexOf(chip)] << 32U;
}

void RunningCore::start(std::function<void()> kernel) {
  fiber_->reset([this, kernel = std::move(kernel)] {
    kernel();
    returned_ = true;
  });
}

bool RunningCore::pump() {
  const u64 before = queued_;
  for (u64 last = 0; queued_ > 0 && queued_ != last;) {
    last = queued_;
    for (auto& queue : queues_) {
      for (; !queue.empty() && queue.front()(); --queued_) queue.pop_front();
    }
  }
  return queued_ != before;
}

u64 RunningCore::issue(Pipe /*declared*/, const Barrier& barrier) {
  if (barrier.pipe == Pipe::ALL && queued_ > 0) waitUntil([this] { return queued_ == 0; });
  if (deferral_) {
    keepsTurn_ = false;
    enqueue(barrier.pipe, [this, barrier] { return deferral_->note(barrier), true; });
  }
  return 0;
}

u64 RunningCore::issue(Pipe /*declared*/, const BufferLock& lock) {
  enqueue(lock.pipe, [this, lock, releases = signals_.noteIssued(lock)] {
    if (!signals_.tryRun(lock, releases)) return false;
    if (deferral_) deferral_->note(lock);
    return true;
  });
  return 0;
}

// Between its two markers the library polls, and rewrites its own slot as it does.
u64 RunningCore::issue(Pipe /*declared*/, const SoftSync& /*marker*/) {
  if (hasInFlight()) {
    giveWay();
    inFlight().finishAll();
  }
  core.comparesWrites = !core.comparesWrites;
  idling_ = {};
  return 0;
}

u64 RunningCore::issue(Pipe /*declared*/, const Trap& /*trap*/) {
  trapped_ = true;
  yield();
  return 0;
}

// The Matmul API's server looks for messages in a loop that also does all its work.
u64 RunningCore::issue(Pipe /*declared*/, const Annotation& annotation) {
  const mstx::Message* message = annotation.message();
  if (message != nullptr && deferral_) noteMessage(annotation);
  if (message == nullptr || !message->repeated) return 0;
  noteGmRead(core.state.address(Space::GM, message->address), true);
  accessesThisTurn_ = 0;  // no other core may run between the mark and the look
  return 0;
}

void RunningCore::watchForTriggers(Pipe pipe) {
  core.observer = [this, pipe](Address address, u64 /*size*/, bool /*write*/) {
    signals_.noteTouch(pipe, address.space, [this](const SetFlag& set) {
      signals_.tryRun(set);
      if (deferral_) deferral_->note(set);
    });
  };
}

RunningCore::Idling& RunningCore::idling() {
  if (idling_.gmVersion != core.gm().version()) idling_ = {.gmVersion = core.gm().version()};
  return idling_;
}

void RunningCore::poll(bool endless) {
  idling().rereads = 0;
  if (endless && ++idling_.endlessPolls >= kIdleTurnsOfEndlessLoop) {
    waitForGmChange();
  } else {
    idle();
  }
}

void RunningCore::noteGmRead(Address address, bool polling) {
  if (address.space != Space::GM) return;
  Idling& since = idling();
  if (std::ranges::find(since.lastReads, address.offset) == since.lastReads.end()) {
    std::shift_right(since.lastReads.begin(), since.lastReads.end(), 1);
    since.lastReads.front() = address.offset;
    since.rereads = 0;
  } else if (polling || core.comparesWrites) {
    poll(true);
  } else if (++since.rereads == kRereadsOfWaitingLoop) {
    waitForGmChange();
  } else if (since.rereads % (deferral_ ? kRereadsPerDeferredYield : kRereadsPerYield) == 0) {
    idle();
  }
}

void RunningCore::waitForGmChange() {
  waitUntil([this, version = core.gm().version()] { return core.gm().version() != version; });
}

void RunningCore::waitUntil(std::function<bool()> condition) {
  awaited_ = std::move(condition);
  yield();
  awaited_ = nullptr;
}

void RunningCore::idle() {
  pause_ = Pause::Idle;
  yield();
  pause_ = Pause::None;
}

void RunningCore::yield() {
  accessesThisTurn_ = 0;
  gaveWay_ = false;
  fiber_->suspend();
}

}  // namespace npusan::model
