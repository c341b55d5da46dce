#include "host_analyzer/checkers/kernel/bounds.h"

#include "host_analyzer/findings/diagnostics/accesses.h"

namespace npusan {

bool BoundsChecker::report(MemoryEvent event) const {
  const Actor& actor = event.actor;
  if (event.faulty) return true;
  // With an invalid operand the rest of the footprint is a guess.
  if (!event.violated.empty()) {
    context_->report(actor,
                     [&] { return fault::BadOperand{context_->siteOf(actor, "issue"), event.violated}; });
    return true;
  }
  bool outside = false;
  const Stray* padding = nullptr;
  for (const Stray& stray : event.strays) {
    const Operand& operand = *stray.operand;
    if (operand.role == Role::Values) continue;
    if (stray.firstOfOperand && !isAligned(operand)) {
      context_->report(actor, [&] {
        return fault::Misaligned{context_->siteOf(actor, nounOf(operand.mode)), operand.mode, operand.start,
                                 operand.alignment};
      });
    }
    if (readsPadding(actor, stray, context_->soc.chip)) {
      padding = &stray;
    } else if (!isInside(*stray.region, stray.buffer) && !std::exchange(outside, true)) {
      reportBounds(actor, stray);
    }
  }
  if (padding != nullptr && !outside) {
    context_->report(actor, [&] {
      return fault::PaddingRead{context_->siteOf(actor, "read", padding->region->span()), *padding->buffer};
    });
  }
  return outside;
}

void BoundsChecker::reportBounds(const Actor& actor, const Stray& stray) const {
  if (actor.traits.unchecked) return;
  const FindingKey key = fault::keyOfStray(actor.stack, stray.buffer);
  // A scalar loop can overrun a buffer millions of times.
  if (const auto* buffer = stray.buffer;
      key.kind == Kind::OutOfBounds && buffer != nullptr && buffer->space != Space::Stack) {
    const BufferAccess access{std::string(nounOf(stray.operand->mode)), buffer->space, buffer->allocatedAt,
                              static_cast<u64>(buffer->bounds.size())};
    if (context_->verdict.addRepeat(key, access, reachOf(stray.region->span(), buffer->bounds))) return;
  }
  context_->add(key, [&] {
    const FindingSite site = context_->siteOf(actor, nounOf(stray.operand->mode));
    return fault::StrayAccess{key.kind == Kind::UseAfterFree ? context_->withLaunch(site) : site,
                              stray.operand->mode, stray.operand->start.space, stray.region->span(),
                              stray.buffer};
  });
}

void BoundsChecker::on(const Issued<StackDepth>& event) const {
  if (event.record.bytes <= context_->stackBytes) return;
  context_->report(event.actor, [&] {
    return fault::StackOverflow{context_->siteOf(event.actor, "write"), event.record.bytes,
                                context_->stackBytes};
  });
}

void BoundsChecker::on(const Unavailable& event) const {
  context_->report(event.actor, [&] {
    const bool onChip = event.instruction.units.has(context_->soc.chip);
    return fault::MissingInstruction{
        context_->siteOf(event.actor, "issue"), context_->soc.name,
        onChip ? std::optional(context_->shape.kindOf(event.actor.core)) : std::nullopt};
  });
}

void BoundsChecker::reportBarrier(const Actor& actor) const {
  context_->report(actor, [&] { return fault::ScalarBarrier{context_->siteOf(actor, "issue")}; });
}

}  // namespace npusan
