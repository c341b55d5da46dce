#include "host_analyzer/checkers/kernel/pool_blocks.h"

#include "host_analyzer/checkers/pools.h"

namespace npusan {

bool PoolBlockChecker::trespasses(const Actor& actor, const Touch& touch) const {
  noteUse(*touch.buffer, touch.region);
  if (!touch.buffer->pool || touch.operand->role == Role::Values) return false;
  const Range span = touch.region.span();
  // A later region of an operand still belongs to the block in which the operand starts.
  const i64 start =
      std::clamp(static_cast<i64>(touch.operand->start.offset), touch.buffer->bounds.begin, span.begin);
  const std::optional<Trespass> trespass = findTrespass(*touch.buffer->pool, {start, span.end}, touch.mode());
  if (!trespass || actor.traits.unchecked) return trespass.has_value();
  const auto [cause, block] = *trespass;
  context_->add(keyOfTrespass(actor.stack, cause, block), [&] {
    const FindingSite site = context_->siteOf(actor, nounOf(touch.mode()));
    const bool namesHostCall =
        cause == fault::PoolTrespass::Cause::Freed || cause == fault::PoolTrespass::Cause::Forbidden;
    return fault::PoolTrespass{
        cause, namesHostCall ? context_->withLaunch(site) : site, touch.mode(), span, *touch.buffer, block};
  });
  return true;
}

}  // namespace npusan
