// How a core issues under a schedule that is not eager. Before an access that is held takes effect,
// the core gives way, so that the others can overtake it too.
#include "emulator/core/running_core.h"

namespace npusan::model {
namespace {

// How often a seed lets other cores in, where nothing else would.
constexpr u64 kAccessesPerSwitch = 16;

}  // namespace

void RunningCore::follow(Schedule& schedule, bool autoSync, u64* lastSite) {
  deferral_ = std::make_unique<Deferral>(core, schedule, autoSync, lastSite);
}

void RunningCore::defer(Pipe pipe, Ties ties, std::function<void()> effect) {
  const Site site = deferral_->takeSite();
  if (queueOf(pipe) == queueOf(Pipe::S)) return effect();  // registers and cache maintenance
  keepsTurn_ = false;
  if (inFlight().full() && !site.traits.polls) giveWay();
  if (deferral_->holds(site, pipe)) gaveWay_ = false;
  enqueue(pipe, [=, this, effect = std::move(effect)]() mutable {
    if (!signals_.awaitsTrigger()) return deferral_->start(pipe, site, ties, std::move(effect)), true;
    // Only running it shows whether it touches the buffer that a hardware set is waiting for.
    ties.immediate = true;
    deferral_->start(pipe, site, ties, [&] { runWatchingForTriggers(pipe, effect); });
    return true;
  });
}

void RunningCore::prepare(const CrossCoreSignal& signal) {
  if (inFlight().anyWithin(deferral_->done(signal.pipe))) giveWay();
  gaveWay_ = false;
}

void RunningCore::startScalar(std::initializer_list<ScalarUse> uses) {
  if (std::ranges::all_of(uses, isHostMemory, &ScalarUse::address)) return;
  const Site site = deferral_->takeSite();
  for (const ScalarUse& use : uses) {
    if (isHostMemory(use.address)) continue;
    const bool inGm = use.address.space == Space::GM;
    const bool needsHeld = inFlight().anyWithin(deferral_->orderScalar(site, use));
    const bool switches = inGm && deferral_->schedule().onceIn(kAccessesPerSwitch);
    if (switches) gaveWay_ = false;
    // The analyzer takes a polling read to see just what was recorded before it.
    const bool mayGiveWay = !keepsTurn_ && !site.traits.polls && !core.comparesWrites;
    if (mayGiveWay && (needsHeld || switches || (inGm && deferral_->holds(site, Pipe::S)))) giveWay();
    deferral_->startScalar(site, use);
    // A run of stores reaches other cores as one cache line, which the Matmul API's messages rely on.
    keepsTurn_ |= inGm && use.writes;
  }
}

void RunningCore::prepare(const ScalarAccess& access) {
  startScalar({{access.address, access.size, access.op != ScalarOp::LoadDevice}});
}

// With no size, it is not held back from this core's copies, with which it may commute.
void RunningCore::prepare(const ScalarAtomic& atomic) { startScalar({{atomic.address, 0, true}}); }

// The analyzer asks for no flag before these.
void RunningCore::prepare(const ReadRegister& read) {
  if (read.name >= Register::CmpMaskLow && read.name <= Register::MergeCounts) deferral_->finishRegisters();
}

// Without a flag from V it finds the old value, unless auto-sync supplies one.
void RunningCore::prepare(const ReadResult& /*read*/) { deferral_->startResultRead(); }

// A message is written just before its mark, and looked for just after it.
void RunningCore::noteMessage(const Annotation& annotation) {
  if (annotation.id == mstx::kSend) {
    deferral_->publish(toPipe(annotation.message()->pipe));
  } else {
    deferral_->hearFromOtherCores();
  }
  keepsTurn_ = true;
}

void RunningCore::giveWay() {
  if (std::exchange(gaveWay_, true)) return;
  pause_ = Pause::GivingWay;
  fiber_->suspend();
  pause_ = Pause::None;
}

}  // namespace npusan::model
