#include "host_analyzer/checkers/kernel/state_leaks.h"

namespace npusan {
namespace {

struct Watched {
  fault::KernelState state;
  Register home;
  u64 bits;
};

constexpr u64 kAllBits = ~u64{0};
constexpr Watched kWatched[] = {
    {fault::KernelState::Mask, Register::MaskLow, kAllBits},
    {fault::KernelState::MaskMode, Register::Ctrl, ctrl::withCountMode(0, true)},
    {fault::KernelState::AtomicMode, Register::Ctrl, ctrl::withAtomicType(0, AtomicType::Reserved)},
    {fault::KernelState::Fpc, Register::Fpc, kAllBits},
    {fault::KernelState::QuantPre, Register::QuantPre, kAllBits},
    {fault::KernelState::LreluAlpha, Register::LreluAlpha, kAllBits},
};

}  // namespace

void StateLeakChecker::on(const Issued<SetRegister>& event, PerCore& core) {
  const SetRegister& set = event.record;
  for (const Watched& watched : kWatched) {
    if (watched.home != set.name) continue;
    const u64 value = set.name == Register::MaskLow ? ~(set.value & set.maskHigh) : set.value & watched.bits;
    std::optional<Setting>& setting = core.unrestored[indexOf(watched.state)];
    // CTRL holds other things too, and a write of those is not a write of this.
    if (set.name == Register::Ctrl && setting && setting->value == value) continue;
    setting = value == 0 ? std::nullopt : std::optional(Setting{event.actor, value, core.latest});
    core.justSet |= value != 0;
  }
}

void StateLeakChecker::noteFollower(PerCore& core) {
  for (std::optional<Setting>& setting : core.unrestored) {
    if (setting && !setting->after) setting->after = core.latest;
  }
  core.justSet = false;
}

// A call into a library that only sets state does what its caller asks. One that also works on memory sets it
// for its own ends. Template libraries are known only as headers from elsewhere.
bool StateLeakChecker::wasAskedFor(const Setting& setting) const {
  const Stacks& stacks = context_->verdict.stacks;
  StackId call = setting.setter.stack;
  while (call != kNoStack && (stacks.top(call).library || stacks.top(call).is(FrameRole::Imported)))
    call = stacks.callersOf(call);
  if (call == setting.setter.stack) return true;
  const auto isInsideCall = [&](StackId stack) {
    while (stack > call) stack = stacks.callersOf(stack);
    return stack == call;
  };
  return !isInsideCall(setting.before) && !isInsideCall(setting.after.value_or(kNoStack));
}

void StateLeakChecker::on(const CoreEnded& /*event*/, const PerCore& core) const {
  for (const Watched& watched : kWatched) {
    const std::optional<Setting>& setting = core.unrestored[indexOf(watched.state)];
    if (!setting || !wasAskedFor(*setting)) continue;
    context_->report(
        setting->setter,
        [&] { return fault::StateLeak{context_->siteOf(setting->setter, "set"), watched.state}; },
        indexOf(watched.state));
  }
}

}  // namespace npusan
