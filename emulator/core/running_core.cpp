#include "emulator/core/running_core.h"

#include "recorder/chip/chips.h"

namespace npusan::model {

RunningCore::RunningCore(Chip chip, const LaunchShape& shape, u32 index, GlobalMemory& gm,
                         CrossCoreSignals& crossCore, Fiber& fiber)
    : core(chip, shape.kindOf(index), gm),
      variables(fiber.stack()),
      index_(index),
      fiber_(&fiber),
      crossCore_(&crossCore) {
  core.stack = fiber.stack();
  Registers& registers = core.state.registers;
  registers[Register::BlockIndex] = shape.blockOf(index);
  registers[Register::BlockCount] = shape.blocks;
  registers[Register::SubBlockIndex] = shape.subBlockOf(index);
  registers[Register::SubBlockCount] = shape.perBlock(core.kind());
  registers[Register::ArchVersion] = u64{infoOf(chip).archVersion} << 32U;
  if (infoOf(chip).saturationIsGlobal) registers[Register::Ctrl] |= u64{1} << ctrl::kGlobalSaturationBit;
  core.sharesSsBuffer = shape.sharesSsBuffer();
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
  enqueue(lock.pipe, [this, lock, place = signals_.noteIssued(lock)] {
    if (!signals_.tryRun(lock, place)) return false;
    if (deferral_) deferral_->note(lock, place);
    return true;
  });
  return 0;
}

u64 RunningCore::issue(Pipe /*declared*/, const VectorFunction& function) {
  if (!function.entering) --openFunctions_;
  if (!function.entering || openFunctions_++ > 0) return 0;
  const auto& queue = queues_[queueOf(Pipe::V)];
  awaitsVectorPipe_ = !queue.empty();
  if (awaitsVectorPipe_) waitUntil([&] { return queue.empty() || !awaitsVectorPipe_; });
  awaitsVectorPipe_ = false;
  if (deferral_) {
    deferral_->finishVectorOperands();
    deferral_->publish(Pipe::V);
  }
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
  noteGmRead(core.state.address(Space::GM, message->address), Read::Message);
  accessesThisTurn_ = 0;  // no other core may run between the mark and the look
  return 0;
}

void RunningCore::runWatchingForTriggers(Pipe pipe, const std::function<void()>& effect) {
  auto earlier = std::exchange(core.observer, [this, pipe](Address address, u64 /*size*/, bool /*write*/) {
    signals_.noteTouch(pipe, address.space, [this](const SetFlag& set) {
      signals_.tryRun(set);
      if (deferral_) deferral_->note(set);
    });
  });
  effect();
  core.observer = std::move(earlier);
}

void RunningCore::waitUntil(std::function<bool()> condition) {
  awaited_ = std::move(condition);
  yield();
  awaited_ = nullptr;
}

void RunningCore::abandon() {
  trapped_ = true;
  for (;;) fiber_->suspend();
}

void RunningCore::yield() {
  if (ThreadBlock::running() != nullptr) return;  // a thread has read a register
  accessesThisTurn_ = 0;
  gaveWay_ = interrupted_ = false;
  fiber_->suspend();
}

}  // namespace npusan::model
