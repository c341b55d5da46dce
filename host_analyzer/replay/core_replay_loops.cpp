// Replays the first and the last turns of a steady loop, and skips those between.
#include "host_analyzer/replay/core_replay.h"

namespace npusan {

std::string_view CoreReplay::replayLoop(std::string_view records) {
  const bool plain = queued_ == 0 && !launch_->lostRecords && !walk_.inFunction() && !flags_.anyArmed() &&
                     launch_->threads.caches.empty();
  if (plain) loop_ = SteadyLoop::find(records);
  const bool steady = loop_ && replayFirstTurns(records);
  if (const std::unique_ptr<SteadyLoop> loop = std::move(loop_); steady && skipTurns(*loop)) {
    records.remove_prefix(loop->skippedTurns() * loop->turnBytes());
    loopPause_ = kShortestLoopPause;
    untilLoopSearch_ = u64{loop->lastTurns() + 1} * loop->turnRecords();
  } else {
    untilLoopSearch_ = loopPause_ *= 4;
  }
  return records;
}

// False unless each is complete and without fault.
bool CoreReplay::replayFirstTurns(std::string_view& records) {
  const u64 faultsBefore = context_->faultsStated;
  bool complete = true;
  untilLoopSearch_ = ~u64{0};
  for (u32 turn = 0; turn < SteadyLoop::kFirstTurns && complete; ++turn) {
    for (u32 record = 0; record < loop_->turnRecords() && complete; ++record) {
      std::string_view one = records.substr(0, kRecordPrefixBytes + static_cast<u8>(records[1]));
      const size_t size = one.size();
      replay(one);
      complete = one.empty();
      if (complete) records.remove_prefix(size);
      loop_->note(current_.actor);
    }
    complete = complete && queued_ == 0;
  }
  return complete && context_->faultsStated == faultsBefore && !flags_.anyMisused();
}

// The state on the chip keeps the epochs of the latest turn, until the last turns overwrite them.
bool CoreReplay::skipTurns(const SteadyLoop& loop) {
  const u64 records = u64{loop.skippedTurns()} * loop.turnRecords();
  Epoch& epoch = current_.actor.epoch;
  const auto accesses = loop.accessesInGm();
  if (!accesses || epoch + records > ~Epoch{0}) return false;
  TurnsProposed proposal{*accesses, epoch - loop.turnRecords() + 1};
  tell(proposal);
  if (proposal.refused) return false;
  tell(TurnsSkipped{*accesses});
  epoch += records;
  context_->verdict.records += records;
  return true;
}

}  // namespace npusan
