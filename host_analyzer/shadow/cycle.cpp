#include "host_analyzer/shadow/cycle.h"

namespace npusan {

void Cycle::leave(const std::function<void(const Access&)>& visit) {
  std::ranges::rotate(steps_, steps_.begin() + (std::exchange(next_, nullptr) - steps_.data()));
  for (const Step& step : std::span(steps_).last(std::min<u64>(followed_, steps_.size()))) visit(step);
  restart();
  // It may be a part of a longer one.
  if (std::exchange(followed_, 0) < u64{2} * watch_) watchLonger();
}

void Cycle::learn(const Access& access, const Rule& needsNoOrder) {
  if (!steps_.empty() && steps_.back().actor.core != access.actor.core) restart();
  steps_.push_back({access, std::exchange(epoch_, access.actor.epoch) == access.actor.epoch});
  if (steps_.size() < watch_) return;
  const size_t period = shortestPeriod();
  if (period > steps_.size() / 2) return watchLonger();
  steps_.erase(steps_.begin(), steps_.end() - static_cast<i64>(period));
  for (size_t index = 0; index < period; ++index) findConflicts(index, needsNoOrder);
  next_ = steps_.data();
}

// By Knuth, Morris and Pratt's longest prefix that is also a suffix.
size_t Cycle::shortestPeriod() const {
  const auto alike = [this](size_t a, size_t b) {
    const Step& other = steps_[b];
    return steps_[a].is(other.actor, other.manner, other.inPlace, other.region) &&
           (a == 0 || steps_[a].sameEpoch == other.sameEpoch);
  };
  std::vector<u32> borders(steps_.size());
  for (size_t index = 1; index < steps_.size(); ++index) {
    u32 border = borders[index - 1];
    while (border > 0 && !alike(border, index)) border = borders[border - 1];
    borders[index] = border > 0 || alike(0, index) ? border + 1 : 0;
  }
  return steps_.size() - borders.back();
}

// A queue completes its work in order, so its nearest conflict vouches for those before it.
void Cycle::findConflicts(size_t index, const Rule& needsNoOrder) {
  Step& step = steps_[index];
  u32 queues = 0;
  bool sameInstruction = true;
  size_t earlier = index;
  do {
    sameInstruction = sameInstruction && steps_[earlier].sameEpoch;
    earlier = (earlier > 0 ? earlier : steps_.size()) - 1;
    const Step& other = steps_[earlier];
    const bool bothRead = step.manner.mode == Mode::Read && other.manner.mode == Mode::Read;
    // The instruction's own write will be held against its previous read.
    const bool conflicts = !bothRead || (step.inPlace && earlier == index);
    const u32 queue = other.actor.queue();
    if (sameInstruction || !conflicts || (queues & 1U << queue) != 0 ||
        !step.region.span().meets(other.region.span()) || !step.region.overlap(other.region) ||
        needsNoOrder(step, other))
      continue;
    queues |= 1U << queue;
    step.conflicts[step.conflictCount++] = {static_cast<u16>(earlier), static_cast<u16>(queue)};
  } while (earlier != index);
}

void Cycle::watchLonger() {
  restart();
  watch_ *= 2;
  if (watch_ <= kLongestWatch) return;
  watch_ = kShortestWatch;
  rest_ = kRest;
}

}  // namespace npusan
