#include "emulator/schedule/deferral.h"

#include "recorder/chip/chips.h"

namespace npusan::model {
namespace {

// How often a seed lets older accesses finish though nothing waits for them.
constexpr u64 kStartsPerFinish = 32;

}  // namespace

Deferral::Deferral(Core& core, Schedule& schedule, bool autoSync, u64* lastSite)
    : core_(&core),
      schedule_(&schedule),
      autoSync_(autoSync && core.kind() == CoreKind::Vector),
      lastSite_(lastSite),
      inFlight_(schedule) {}

Site Deferral::takeSite() {
  return lastSite_ != nullptr ? schedule_->siteWithId(std::exchange(*lastSite_, 0)) : Site{};
}

Frontier& Deferral::known(Pipe pipe) {
  known_[queueOf(pipe)].join(known_[queueOf(Pipe::S)]);
  return known_[queueOf(pipe)];
}

Frontier Deferral::done(Pipe pipe) {
  Frontier frontier = known(pipe);
  frontier.upTo[queueOf(pipe)] = last_[queueOf(pipe)];
  return frontier;
}

// The analyzer reports no race in these: a no_sanitize function, and the library's software barriers.
bool Deferral::inProgramOrder(const Site& site) const {
  return site.traits.unchecked || core_->comparesWrites;
}

void Deferral::autoSync(Pipe from, Pipe to) {
  if (usedTensors_[queueOf(from)]) order(from, to);
}

void Deferral::orderBySite(Pipe pipe, const Site& site) {
  if (inProgramOrder(site)) drain();
  if (pipe == Pipe::MTE1 || (pipe == Pipe::V && infoOf(core_->state.chip).vectorPipeInOrder))
    order(pipe, pipe);
  if (!autoSync_ || !site.traits.tensorApi) return;
  if (pipe == Pipe::V) autoSync(pipe, pipe);
  if (pipe == Pipe::V || pipe == Pipe::MTE2 || pipe == Pipe::MTE3) autoSync(Pipe::S, pipe);
}

Ticket Deferral::nextTicket(Pipe pipe, const Site& site) {
  usedTensors_[queueOf(pipe)] |= site.traits.tensorApi;
  if (site.traits.polls) hearFromOtherCores();
  return last_[queueOf(pipe)] = ++tickets_;
}

void Deferral::start(Pipe pipe, const Site& site, Ties ties, std::function<void()> effect) {
  if (inFlight_.full() || schedule_->onceIn(kStartsPerFinish)) inFlight_.finishOlderHalf();
  orderBySite(pipe, site);
  Frontier& after = known(pipe);
  if (ties.registers) after.join(registerUser_);
  if (ties.accumulates) after.join(largeMad_);
  if (ties.unitFlag) after.join(pipe == Pipe::M ? flaggedFixpipe_ : flaggedMad_);
  const Ticket ticket = nextTicket(pipe, site);
  if (ties.registers) registerUser_ = done(pipe);
  if (ties.fillsPipeline) largeMad_ = done(pipe);
  if (ties.unitFlag) (pipe == Pipe::M ? flaggedMad_ : flaggedFixpipe_) = done(pipe);

  // The analyzer takes a polling read to see what was recorded before it.
  if (ties.immediate || site.traits.polls || inProgramOrder(site)) {
    inFlight_.finish(after);
    return effect();
  }
  // Decoders bind every other register at issue.
  auto bound = [core = core_, ctrl = core_->state.registers[Register::Ctrl], effect = std::move(effect)] {
    const u64 current = std::exchange(core->state.registers[Register::Ctrl], ctrl);
    effect();
    core->state.registers[Register::Ctrl] = current;
  };
  inFlight_.add(queueOf(pipe), {ticket, after, std::move(bound)}, holds(site, pipe));
}

// Auto-sync orders a scalar access after the pipes that it can conflict with.
const Frontier& Deferral::orderScalar(const Site& site, const ScalarUse& use) {
  orderBySite(Pipe::S, site);
  if (autoSync_ && site.traits.tensorApi) {
    const Space space = use.address.space;
    if (space != Space::GM) autoSync(Pipe::V, Pipe::S);
    if (use.writes || space != Space::GM) autoSync(Pipe::MTE2, Pipe::S);
    if (use.writes || space != Space::UB) autoSync(Pipe::MTE3, Pipe::S);
  }
  return known(Pipe::S);
}

void Deferral::startScalar(const Site& site, const ScalarUse& use) {
  inFlight_.finish(known(Pipe::S));
  const Ticket ticket = nextTicket(Pipe::S, site);
  if (!use.writes || inProgramOrder(site) || !holds(site, Pipe::S)) return;
  const Window window = core_->windowNear(use.address);
  if (window.bytes != nullptr && window.holds(use.address.offset, use.size))
    inFlight_.holdStore(ticket, {window.at(use.address.offset), use.size});
}

void Deferral::startResultRead() {
  if (inProgramOrder(takeSite())) drain();
  if (autoSync_) autoSync(Pipe::V, Pipe::S);
  inFlight_.finish(known(Pipe::S));
}

void Deferral::finishVectorOperands() {
  orderBySite(Pipe::V, schedule_->siteWithId(lastSite_ != nullptr ? *lastSite_ : 0));
  inFlight_.finish(known(Pipe::V));
}

void Deferral::note(const SetFlag& set) { flag(set.from, set.to, set.id).push_back(done(set.from)); }

void Deferral::note(const WaitFlag& wait) {
  std::deque<Frontier>& sets = flag(wait.from, wait.to, wait.id);
  known(wait.to).join(sets.front());
  sets.pop_front();
}

// A hardware set is noted as a plain one, when it fires.
void Deferral::note(const HardwareFlag& flag) {
  if (flag.wait && !flag.isVirtual) note(WaitFlag{flag.from, flag.to, flag.id});
}

void Deferral::note(const Barrier& barrier) {
  if (queueOf(barrier.pipe) != queueOf(Pipe::S)) return order(barrier.pipe, barrier.pipe);
  if (barrier.pipe != Pipe::ALL) return;
  drain();
  usedTensors_ = {};
}

void Deferral::note(const BufferLock& lock, u32 place) {
  if (lock.release) return mutexes_[lock.id].unlock(lock, place, done(lock.pipe));
  if (!lock.nonBlocking) mutexes_[lock.id].passTo(lock.pipe, known(lock.pipe));
}

}  // namespace npusan::model
