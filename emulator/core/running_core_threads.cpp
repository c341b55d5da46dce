// A SIMT vector function is one piece of work on the vector pipe. Its threads run as soon as it starts, and
// if they have to wait, then in turns with the scalar unit.
#include "emulator/core/running_core.h"

namespace npusan::model {
namespace {

// With no change of memory in between.
constexpr u32 kLoadsPerTurnOfThreads = 16;
constexpr u32 kLoadsOfWaitingScalar = 1U << 20U;
// A loop that loads from more places computes, and does not wait.
constexpr size_t kMostPolledPlaces = 32;

}  // namespace

void RunningCore::startThreads(ThreadWork work) {
  ++threadBlocksLeft_;
  hasStartedThreads_ = true;
  enqueue(Pipe::V, [this, block = std::make_shared<ThreadBlock>(core, std::move(work))] {
    const bool finished = block->state() == ThreadBlock::State::Finished;
    threads_ = finished ? nullptr : block;
    return finished;
  });
  runThreads();
  if (trapped_) yield();
}

void RunningCore::runThreads() {
  while (threadsAre(ThreadBlock::State::Ready)) {
    if (deferral_) inFlight().finishAll();
    threads_->run();
    trapped_ |= threadsAre(ThreadBlock::State::Trapped);
    if (!threadsAre(ThreadBlock::State::Finished)) return;
    --threadBlocksLeft_;
    pump();
  }
}

u8* RunningCore::loadBesideThreads(const ScalarUse& load, u8* bytes) {
  if (load.writes || load.address.space != Space::UB) return bytes;
  if (std::exchange(versionAtLoad_, core.version()) != core.version()) loadsSinceChange_ = 0;
  if (++loadsSinceChange_ % kLoadsPerTurnOfThreads != 0) return bytes;
  if (std::ranges::find(polledUb_, load.address.offset) == polledUb_.end()) {
    if (polledUb_.size() == kMostPolledPlaces) polledUb_.clear();
    polledUb_.push_back(load.address.offset);
    loadsSinceChange_ = 0;
  }
  loaded_.assign(bytes, bytes + load.size);
  if (loadsSinceChange_ >= kLoadsOfWaitingScalar) {
    awaitsGm_ = true;
    waitUntil([this] { return core.version() != versionAtLoad_; });
    awaitsGm_ = false;
  } else if (threadBlocksLeft_ > 0) {
    idle();
  }
  return loaded_.data();
}

}  // namespace npusan::model
