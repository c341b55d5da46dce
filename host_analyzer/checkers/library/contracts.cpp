#include "host_analyzer/checkers/library/contracts.h"

#include "host_analyzer/checkers/tensor_origins.h"
#include "host_analyzer/findings/diagnostics/contracts.h"

namespace npusan {
namespace {

constexpr size_t kMaxDoubts = 64;

bool isSameAccess(const Access& a, const Access& b) {
  return a.operand == b.operand && a.region.span() == b.region.span() && a.region.sameShape(b.region);
}

}  // namespace

void ContractChecker::on(const Issued<Narrowing>& event, PerCore& core) {
  if (core.doubts.size() == kMaxDoubts) core.doubts.pop_back();
  core.doubts.push_back({event.record, event.actor.stack, {}});
}

// A number that changes no footprint does no harm, such as the gap after a single burst.
void ContractChecker::settleDoubts(const FootprintKnown& event, PerCore& core) const {
  const Actor& actor = event.actor;
  const Stacks& stacks = context_->verdict.stacks;
  for (const Doubt& doubt : std::exchange(core.doubts, {})) {
    if (std::ranges::equal(doubt.tried, event.footprint.accesses, isSameAccess)) continue;
    const bool elsewhere = stacks.userPart(doubt.convertedAt) != stacks.userPart(actor.stack);
    context_->report(actor, [&] {
      return fault::WrappedNumber{context_->siteOf(actor, "issue"), doubt.narrowing,
                                  elsewhere ? doubt.convertedAt : kNoStack};
    });
    core.wrapped.insert(actor.epoch);
    return;
  }
}

bool ContractChecker::isBroken(const Issued<RuleInDoubt>& event, const PerCore& core) const {
  if (event.record.plainlyHolds()) return false;
  // The later vector unit works from registers, and has masks where the older ones have whole repeats.
  const Generation vectorUnit = infoOf(context_->soc.chip).instructions.vector;
  const bool onVectorCore = context_->shape.kindOf(event.actor.core) == CoreKind::Vector;
  switch (event.record.rule) {
    case Rule::Issues: return !core.callHasIssued && onVectorCore && vectorUnit == Generation::V220;
    case Rule::WholeRepeats: return onVectorCore && vectorUnit != Generation::V310;
    default: return true;
  }
}

void ContractChecker::on(const Issued<RuleInDoubt>& event, const PerCore& core) const {
  const Actor& actor = event.actor;
  if (actor.traits.unchecked || !isBroken(event, core)) return;
  context_->add({fault::kindOfRule(event.record.rule), actor.stack}, [&] {
    return fault::BrokenRule{{context_->verdict.stacks, context_->nameOfCore(actor.core), actor.stack},
                             event.record};
  });
}

// Each core of a mixed kernel sets up the other's buffers too. The library's own may be larger than they
// need.
void ContractChecker::on(const Issued<BufferCarved>& event) const {
  const Stacks& stacks = context_->verdict.stacks;
  const Actor& actor = event.actor;
  const Space space = event.record.address.space;
  const Chip chip = context_->soc.chip;
  const i64 capacity =
      std::max(bufferSize(chip, CoreKind::Vector, space), bufferSize(chip, CoreKind::Cube, space));
  const Range bytes = rangeOf(event.record.address, event.record.size);
  if (capacity == 0 || bytes.empty() || bytes.end <= capacity ||
      stacks.top(stacks.callersOf(actor.stack)).library)
    return;
  context_->report(actor, [&] {
    return fault::BufferPastMemory{
        {stacks, context_->nameOfCore(actor.core), actor.stack}, space, bytes, capacity};
  });
}

}  // namespace npusan
