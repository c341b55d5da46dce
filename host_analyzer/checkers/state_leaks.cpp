#include "host_analyzer/checkers/state_leaks.h"

namespace npusan {
namespace {

struct State {
  Register home;
  u64 bits;
  std::string_view leftAs;
  std::string_view restore;
};

constexpr u64 kAll = ~u64{0};

constexpr State kWatched[] = {
    {Register::MaskLow, kAll, "a partial vector mask", "set_vector_mask(~0ULL, ~0ULL) or ResetMask()"},
    {Register::Ctrl, ctrl::withCountMode(0, true), "the mask in count mode",
     "set_mask_norm() or SetMaskNorm()"},
    {Register::Ctrl, ctrl::withAtomicType(0, AtomicType::Reserved), "atomic mode on",
     "set_atomic_none() or SetAtomicNone()"},
    {Register::Fpc, kAll, "FPC set", "set_fpc(0)"},
    {Register::QuantPre, kAll, "QUANT_PRE set", "set_quant_pre(0)"},
    {Register::LreluAlpha, kAll, "LRELU_ALPHA set", "set_lrelu_alpha(0.0f)"},
};

}  // namespace

void StateLeakChecker::note(const Actor& actor, const SetRegister& set) {
  static_assert(std::size(kWatched) == kStates);
  for (size_t i = 0; i < kStates; ++i) {
    if (kWatched[i].home != set.name) continue;
    const u64 value =
        set.name == Register::MaskLow ? ~(set.value & set.maskHigh) : set.value & kWatched[i].bits;
    std::optional<Setting>& setting = unrestored_[i];
    // CTRL holds other things too, and a write of those is not a write of this.
    if (set.name == Register::Ctrl && setting && setting->value == value) continue;
    setting = value == 0 ? std::nullopt : std::optional(Setting{actor, value});
  }
}

void StateLeakChecker::finish(const Scene& scene) const {
  for (size_t i = 0; i < kStates; ++i) {
    const std::optional<Setting>& setting = unrestored_[i];
    if (!setting) continue;
    const auto describe = [&] {
      Finding finding = scene.finding(
          Kind::StateLeak,
          fmt::format("the kernel ends with {}, which the next kernel inherits", kWatched[i].leftAs),
          {scene.siteOf(setting->setter, "set")});
      finding.fix = fmt::format("call {} before the kernel returns", kWatched[i].restore);
      return finding;
    };
    scene.report(Kind::StateLeak, setting->setter, describe, i);
  }
}

}  // namespace npusan
