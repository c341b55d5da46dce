#include "host_analyzer/replay/flags.h"
#include "recorder/chip/legal_flags.h"

namespace npusan {

Flags::Flag& Flags::addFlag(FlagName name) {
  flags_.push_back({name});
  slots_[name.index()] = flags_.size();
  return flags_.back();
}

void Flags::checkPipes(const Actor& actor, Flag& state) {
  const CoreKind kind = scene_->shape.kindOf(actor.core);
  if (state.misused || isLegalFlag(scene_->soc.chip, kind, state.name.from, state.name.to)) return;
  state.misused = true;
  reportMisuse(actor, nullptr,
               fmt::format("a {} core has no flag from {} to {}", kind == CoreKind::Cube ? "cube" : "vector",
                           nameOf(state.name.from), nameOf(state.name.to)),
               "use a pair of pipes that this core has, or a PIPE_ALL barrier");
}

void Flags::checkSet(const Actor& actor, FlagName name) {
  Flag& state = flag(name);
  if (state.lastSet.epoch == 0) checkPipes(actor, state);
  if (!state.setLast) return;
  state.misused = true;
  reportMisuse(actor, &state.lastSet,
               fmt::format("the flag from {} is set again with no wait in between", name.text()),
               "wait for the first set before the second, or give the second another event id");
}

void Flags::Flag::advance() {
  oldest = std::move(later.front());
  later.pop_front();
}

void Flags::fireArmed(const MemoryEvent& event) {
  std::erase_if(armed_, [&](const std::pair<Actor, HardwareFlag>& armed) {
    const auto& [setter, hardware] = armed;
    const auto inBuffer = [&](const Touch& touch) { return touch.buffer->space == hardware.buffer; };
    const bool fires = hardware.from == event.actor.pipe && std::ranges::any_of(event.touches, inBuffer);
    if (fires) set(setter, {hardware.from, hardware.to, hardware.id});
    return fires;
  });
}

u32 Flags::noteLock(const Actor& actor, const BufferLock& lock) {
  Lock& state = locks_[lock.id];
  const auto& holder = state.holder;
  const bool matches =
      holder && holder->second.pipe == lock.pipe && holder->second.nonBlocking == lock.nonBlocking;
  if (lock.release ? !matches : holder.has_value()) {
    reportMisuse(
        actor, holder ? &holder->first : nullptr,
        fmt::format(
            "buffer id {} is {}", lock.id,
            lock.release ? "released without a matching get_buf" : "taken again before it is released"),
        "pair each get_buf with one rls_buf on the same pipe and in the same mode, and never nest them");
  }
  state.holder = lock.release ? std::nullopt : std::optional(std::pair(actor, lock));
  return lock.release ? ++state.releasesIssued : state.releasesIssued;
}

bool Flags::tryLock(const BufferLock& lock, u32 releasesBefore) {
  Lock& state = locks_[lock.id];
  const u32 queue = queueOf(lock.pipe);
  if (lock.release) {
    state.released[queue] = clocks_->done(queue);
    ++state.releasesDone;
  } else if (!lock.nonBlocking) {
    if (state.releasesDone < releasesBefore) return false;
    // Two pairs on one pipe do not order that pipe.
    for (u32 other = 0; other < kQueues; ++other) {
      if (other != queue) clocks_->known(queue).join(state.released[other]);
    }
  }
  return true;
}

void Flags::finish() const {
  for (const Flag& state : flags_) {
    if (state.pending == 0 || state.misused) continue;
    reportMisuse(
        (state.later.empty() ? state.oldest : state.later.back()).setter, nullptr,
        fmt::format(
            "the flag from {} is still set when the kernel ends, and would release a wait in the next",
            state.name.text()),
        "wait for it before the kernel returns, or do not set it the last time");
  }
  for (const auto& [id, state] : locks_) {
    if (!state.holder) continue;
    reportMisuse(state.holder->first, nullptr,
                 fmt::format("buffer id {} is still held when the kernel ends", id),
                 "release it with rls_buf");
  }
}

const Actor* Flags::lastSetOf(FlagName name) const {
  const u16 slot = slots_[name.index()];
  return slot != 0 && flags_[slot - 1].lastSet.epoch != 0 ? &flags_[slot - 1].lastSet : nullptr;
}

void Flags::reportMisuse(const Actor& actor, const Actor* earlier, const std::string& message,
                         const std::string& fix) const {
  scene_->report(Kind::FlagMisuse, actor, [&] {
    Finding finding = scene_->finding(Kind::FlagMisuse, message, {scene_->siteOf(actor, "set")});
    if (earlier != nullptr) finding.sites.push_back(scene_->siteOf(*earlier, "earlier set"));
    finding.fix = fix;
    return finding;
  });
}

}  // namespace npusan
