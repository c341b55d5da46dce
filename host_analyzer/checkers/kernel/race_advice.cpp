#include "host_analyzer/checkers/kernel/race_advice.h"

#include "recorder/chip/legal_flags.h"

namespace npusan {

void RaceAdvice::noteFunction(const Actor& actor, const VectorFunction& function) {
  if (function.entering) {
    openFunctions_[actor.core] = actor.stack;
  } else {
    openFunctions_.erase(actor.core);
  }
}

void RaceAdvice::advise(Finding& finding, const Actor& actor, const Series& earlier, Range bytes,
                        CoreClocks& clocks) {
  if (actor.core != earlier.actor.core) {
    roots_.noteBetweenCores(finding.key);
    if (finding.fix.empty() && !remedies_[&finding].betweenCores)
      remedies_[&finding].betweenCores = cureBetweenCores(actor, earlier, clocks);
    return;
  }
  Actor later = actor;
  // No flag or lock can stand inside a vector function.
  if (const auto open = openFunctions_.find(actor.core);
      open != openFunctions_.end() && actor.pipe == Pipe::V)
    later.stack = open->second;
  const auto [first, second] = std::ranges::minmax(earlier.actor, later, {}, &Actor::epoch);
  // Of a series, the last member that comes before.
  Moment from = first.moment();
  if (from.epoch != actor.epoch)
    from.epoch = std::min(earlier.epochOf(earlier.membersNear(bytes).end - 1), actor.epoch - 1);
  roots_.noteInsideCore(
      finding.key, {first.stack, second.stack, {first.pipe, second.pipe}, isInLibraryTerms(first, second)},
      from, second.moment(), actor.epoch, clocks);
  if (!finding.fix.empty()) return;
  const auto [pair, added] = remedies_[&finding].insideCore.try_emplace(
      context_->verdict.stacks.userPart(second.stack), first, second);
  if (added) pair->second.sharedMutex = mutexes_.shareMutex(first, second);
}

// The Ascend C library, unless its C API or the bare intrinsic issued the access.
bool RaceAdvice::isInLibraryTerms(const Actor& first, const Actor& second) const {
  const Frame& top = context_->verdict.stacks.top(second.stack);
  return second.traits.tensorApi || (top.library && first.traits.tensorApi) ||
         top.is(FrameRole::ElementStore);
}

void RaceAdvice::finish() {
  roots_.finish(context_->verdict);
  for (const auto& [finding, remedies] : std::exchange(remedies_, {})) {
    std::vector<fault::CureInsideCore> insideCore;
    insideCore.reserve(remedies.insideCore.size());
    for (const auto& [place, pair] : remedies.insideCore) insideCore.push_back(cureInsideCore(pair));
    finding->fix = describeCures(insideCore, remedies.betweenCores);
  }
}

fault::CureInsideCore RaceAdvice::cureInsideCore(const Pair& pair) const {
  const auto& [first, second, sharedMutex] = pair;
  const Stacks& stacks = context_->verdict.stacks;
  const int id = std::countr_one(usedIds_[first.queue()][second.queue()]);
  const bool hasFlag =
      first.pipe != second.pipe && id < kUserEventIds &&
      isLegalFlag(context_->soc.chip, context_->shape.kindOf(first.core), first.pipe, second.pipe);
  const std::optional<fault::MutexCure> mutex = sharedMutex ? sharedMutex : mutexes_.addMutex();
  return {first.pipe,
          second.pipe,
          hasFlag ? std::optional(id) : std::nullopt,
          isInLibraryTerms(first, second),
          stacks.partingFrame(second.stack, first.stack),
          first.pipe != second.pipe ? mutex : std::nullopt};
}

fault::CureBetweenCores RaceAdvice::cureBetweenCores(const Actor& actor, const Series& earlier,
                                                     CoreClocks& clocks) const {
  using enum fault::CureBetweenCores::Lack;
  const Actor& other = earlier.actor;
  const auto lacking = [&](fault::CureBetweenCores::Lack lack, u32 otherQueue = 0) {
    return fault::CureBetweenCores{lack,
                                   context_->nameOfCore(other.core),
                                   other.pipe,
                                   context_->nameOfCore(actor.core),
                                   actor.pipe,
                                   context_->userFrameOf(actor),
                                   pipeOfQueue(otherQueue),
                                   earlier.mode != Mode::Read && other.stack == actor.stack};
  };
  const Epoch last = earlier.epochOf(earlier.count - 1);
  for (u32 queue = 0; queue < kQueues; ++queue) {
    if (clocks.known(queue).knows({other.core, other.queue(), last})) return lacking(WaitOnOtherPipe, queue);
  }
  const CoreEpochs& heard = clocks.known(actor.queue()).of(other.core);
  const auto* latest = std::max_element(heard.begin(), heard.begin() + kQueues);
  if (*latest > last) return lacking(SignalOnOtherPipe, latest - heard.begin());
  return lacking(*latest > 0 ? SignalTooEarly : NoSignal);
}

fault::Assumption RaceAdvice::assumptionOf(const Actor& actor, const Touch& touch,
                                           const Series& earlier) const {
  using enum fault::Assumption;
  const Actor& other = earlier.actor;
  if (touch.mode() == Mode::Atomic && earlier.mode == Mode::Atomic) return MixedAtomics;
  if (other.pipe == Pipe::S) {
    const auto barrier = lastDataBarrier_.find(other.core);
    if (barrier != lastDataBarrier_.end() && barrier->second > other.epoch) return DataBarrierIsNoFlag;
    if (earlier.mode == Mode::Read && other.core == actor.core) return ScalarLoadOvertaken;
  }
  if (other.core != actor.core) return None;
  if (actor.pipe == Pipe::MTE2 && other.pipe == Pipe::MTE2 && touch.buffer->space == Space::L1)
    return L1WritesOutOfOrder;
  if (actor.pipe == Pipe::M && other.pipe == Pipe::M) return SmallMad;
  if (actor.pipe == Pipe::V && other.pipe == Pipe::V && touch.mode() == Mode::Write)
    return VectorReadOvertaken;
  return sawVirtualFlag_ ? VirtualFlag : None;
}

}  // namespace npusan
