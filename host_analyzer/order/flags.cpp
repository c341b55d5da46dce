#include "host_analyzer/order/flags.h"
#include "recorder/chip/legal_flags.h"

namespace npusan {

Flags::Flag& Flags::addFlag(FlagName name) {
  flags_.push_back({name});
  slots_[slotOf(name)] = flags_.size();
  return flags_.back();
}

void Flags::checkPipes(const Actor& actor, Flag& state) {
  const CoreKind kind = context_->shape.kindOf(actor.core);
  if (state.misused || isLegalFlag(context_->soc.chip, kind, state.name.from, state.name.to)) return;
  state.misused = true;
  context_->report(actor,
                   [&] { return fault::NoSuchFlag{context_->siteOf(actor, "set"), state.name, kind}; });
}

void Flags::checkSet(const Actor& actor, FlagName name) {
  Flag& state = flag(name);
  if (state.lastSet.epoch == 0) checkPipes(actor, state);
  if (!state.setLast) return;
  state.misused = true;
  context_->report(actor, [&] {
    return fault::FlagSetTwice{context_->siteOf(actor, "set"), context_->siteOf(state.lastSet, "earlier set"),
                               name};
  });
}

void Flags::Flag::advance() {
  oldest = std::move(later.front());
  later.pop_front();
}

void Flags::fireArmed(Pipe pipe, Space touched) {
  std::erase_if(armed_, [&](const std::pair<Actor, HardwareFlag>& armed) {
    const auto& [setter, hardware] = armed;
    const bool fires = hardware.from == pipe && hardware.buffer == touched;
    if (fires) set(setter, {hardware.from, hardware.to, hardware.id});
    return fires;
  });
}

u32 Flags::noteLock(const Actor& actor, const BufferLock& lock) {
  Lock& state = locks_[lock.id];
  const auto& holder = state.holder;
  const bool matches =
      holder && holder->second.pipe == lock.pipe && holder->second.nonBlocking == lock.nonBlocking;
  if (lock.id >= BufferLock::kIds && !lock.release)
    context_->report(actor, [&] { return fault::NoSuchMutex{context_->siteOf(actor, "set")}; });
  if (lock.release ? !matches : holder.has_value()) {
    context_->report(actor, [&] {
      return fault::UnpairedLock{
          context_->siteOf(actor, "set"),
          holder ? std::optional(context_->siteOf(holder->first, "earlier set")) : std::nullopt, lock,
          holder ? holder->second.pipe : lock.pipe};
    });
  }
  state.holder = lock.release ? std::nullopt : std::optional(std::pair(actor, lock));
  return state.order.noteIssued(lock);
}

bool Flags::tryLock(const BufferLock& lock, u32 place) {
  MutexOrder<Clock>& order = locks_[lock.id].order;
  if (order.mustWait(lock, place)) return false;
  if (lock.release) {
    order.unlock(lock, place, clocks_->done(queueOf(lock.pipe)));
  } else if (!lock.nonBlocking) {
    order.passTo(lock.pipe, clocks_->known(queueOf(lock.pipe)));
  }
  return true;
}

void Flags::finish() const {
  for (const Flag& state : flags_) {
    if (state.pending == 0 || state.misused) continue;
    const Actor& setter = (state.later.empty() ? state.oldest : state.later.back()).setter;
    context_->report(setter, [&] { return fault::FlagLeftSet{context_->siteOf(setter, "set"), state.name}; });
  }
  for (const auto& [id, state] : locks_) {
    if (!state.holder) continue;
    const Actor& holder = state.holder->first;
    context_->report(holder, [&] { return fault::LockLeftHeld{context_->siteOf(holder, "set"), id}; });
  }
}

const Actor* Flags::lastSetOf(FlagName name) const {
  const u16 slot = slots_[slotOf(name)];
  return slot != 0 && flags_[slot - 1].lastSet.epoch != 0 ? &flags_[slot - 1].lastSet : nullptr;
}

}  // namespace npusan
