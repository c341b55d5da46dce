#include "host_analyzer/findings/diagnostics/flags.h"

#include "host_analyzer/base/words.h"

namespace npusan::fault {
namespace {

Finding misuse(std::vector<FindingSite> sites, std::string message, std::string fix) {
  return {.kind = Kind::FlagMisuse,
          .message = std::move(message),
          .sites = std::move(sites),
          .fix = std::move(fix)};
}

// What a register is left as, and the call that restores it.
std::pair<std::string_view, std::string_view> wordsFor(KernelState state) {
  switch (state) {
    case KernelState::Mask: return {"a partial vector mask", "set_vector_mask(~0ULL, ~0ULL) or ResetMask()"};
    case KernelState::MaskMode: return {"the mask in count mode", "set_mask_norm() or SetMaskNorm()"};
    case KernelState::AtomicMode: return {"atomic mode on", "set_atomic_none() or SetAtomicNone()"};
    case KernelState::Fpc: return {"FPC set", "set_fpc(0)"};
    case KernelState::QuantPre: return {"QUANT_PRE set", "set_quant_pre(0)"};
    case KernelState::LreluAlpha: return {"LRELU_ALPHA set", "set_lrelu_alpha(0.0f)"};
  }
  return {};
}

}  // namespace

std::string describeFlag(FlagName flag) {
  return fmt::format("the flag from {} to {}, id {}", nameOf(flag.from), nameOf(flag.to), flag.id);
}

Finding describe(const NoSuchFlag& fault) {
  return misuse(
      {fault.set},
      fmt::format("a {} core has no flag from {} to {}", fault.core == CoreKind::Cube ? "cube" : "vector",
                  nameOf(fault.flag.from), nameOf(fault.flag.to)),
      "use a pair of pipes that this core has, or a PIPE_ALL barrier");
}

Finding describe(const FlagSetTwice& fault) {
  return misuse({fault.set, fault.earlier},
                describeFlag(fault.flag) + " is set again with no wait in between",
                "wait for the first set before the second, or give the second another event id");
}

Finding describe(const FlagLeftSet& fault) {
  return misuse(
      {fault.set},
      describeFlag(fault.flag) + " is still set when the kernel ends, and would release a wait in the next",
      "wait for it before the kernel returns, or do not set it the last time");
}

Finding describe(const NoSuchMutex& fault) {
  return misuse({fault.site}, "the id of the mutex that is locked is out of range",
                fmt::format("use an id from 0 to {}", BufferLock::kIds - 1));
}

Finding describe(const UnpairedLock& fault) {
  const BufferLock& lock = fault.lock;
  const std::string_view held = nameOf(fault.holdersPipe);
  const auto [problem, fix] = [&]() -> std::pair<std::string, std::string> {
    if (!lock.release) {
      return {fmt::format("is locked on {} while {} still holds it", nameOf(lock.pipe), held),
              fmt::format("unlock it on PIPE_{} first, or lock another mutex", held)};
    }
    if (!fault.holder) return {"is unlocked though it is not locked", "lock it first, on the same pipe"};
    if (lock.pipe != fault.holdersPipe) {
      return {fmt::format("is locked on {} and unlocked on {}", held, nameOf(lock.pipe)),
              fmt::format("unlock it on PIPE_{}", held)};
    }
    return {"is locked in one mode and unlocked in the other", "make both block, or neither"};
  }();
  Finding finding = misuse({fault.site}, fmt::format("mutex {} {}", lock.id, problem), fix);
  if (fault.holder) finding.sites.push_back(*fault.holder);
  return finding;
}

Finding describe(const LockLeftHeld& fault) {
  return misuse({fault.holder}, fmt::format("mutex {} is still locked when the kernel ends", fault.id),
                fmt::format("unlock it on PIPE_{}", fault.holder.pipe));
}

Finding describe(const SignalFromScalarPipe& fault) {
  return misuse({fault.signal},
                fmt::format("a signal between cores cannot be sent from PIPE_{}", nameOf(fault.pipe)),
                "signal on the pipe whose work the other core needs");
}

Finding describe(const CounterOverflow& fault) {
  return misuse({fault.signal},
                fmt::format("cross-core flag {} of {} can pass {}, the most that its counter holds", fault.id,
                            fault.receiver, fault.limit),
                fmt::format("have the receiver signal back, and wait for that at least once in {} signals",
                            fault.limit));
}

Finding describe(const SignalsLeft& fault) {
  return misuse({fault.signal},
                fmt::format("cross-core flag {} of {} still holds {} when the kernel ends, which would "
                            "release a wait in the next",
                            fault.id, fault.receiver, counted(fault.count, "signal")),
                "give every signal a wait, on each core that receives it");
}

Finding describe(const UnfinishedRound& fault) {
  return misuse(
      {fault.signal},
      fmt::format(
          "only {} of the {} cores that must signal cross-core flag {} have done so when the kernel ends",
          fault.signalled, fault.senders, fault.id),
      "signal from every core that the mode names, equally often");
}

Finding describe(const RedundantSync& fault) {
  return {.kind = fault.kKind,
          .message = fmt::format("this {} orders nothing that needs it in this run",
                                 fault.sites.size() == 1 ? "barrier" : "flag pair"),
          .sites = fault.sites,
          .fix = "remove it, and check again before removing another"};
}

Finding describe(const StateLeak& fault) {
  const auto [leftAs, restore] = wordsFor(fault.state);
  return {.kind = fault.kKind,
          .message = fmt::format("the kernel ends with {}, which the next kernel inherits", leftAs),
          .sites = {fault.setter},
          .fix = fmt::format("call {} before the kernel returns", restore)};
}

}  // namespace npusan::fault
