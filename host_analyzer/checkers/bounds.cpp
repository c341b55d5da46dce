#include "host_analyzer/checkers/bounds.h"

namespace npusan {

std::pair<Range, std::string> excessOf(Range span, Range bounds, std::string_view object) {
  if (span.end <= bounds.end) {
    return {{span.begin, std::min(span.end, bounds.begin)},
            fmt::format("{} before the start of {}", counted(bounds.begin - span.begin, "byte"), object)};
  }
  return {{std::max(span.begin, bounds.end), span.end},
          fmt::format("{} past the end of {}", counted(span.end - bounds.end, "byte"), object)};
}

FindingKey keyOfStray(StackId stack, const Buffer* buffer) {
  if (buffer != nullptr && buffer->freed) return {Kind::UseAfterFree, stack, buffer->freedAt};
  return {Kind::OutOfBounds, stack};
}

Finding describeStray(FindingSite site, Mode mode, Space space, const Region& region, const Buffer* buffer) {
  const std::string action =
      fmt::format("{} {} {}", site.instruction, verbOf(mode), describeRange(space, region.span()));
  site.bytes = region.span();
  if (buffer == nullptr) {
    const char* place = space == Space::GM ? "is in no allocation" : "no core of this kernel has";
    return {.kind = Kind::OutOfBounds,
            .message = fmt::format("{}, which {}", action, place),
            .sites = {site},
            .space = space,
            .bytes = region.span()};
  }
  if (buffer->freed) {
    const FindingSite free{
        .core = "host", .access = "free", .instruction = "aclrtFree", .stack = buffer->freedAt};
    return at(*buffer, region.span(), {Kind::UseAfterFree, action + " after it was freed", {site, free}});
  }
  const std::string object = space == Space::GM ? fmt::format("its {}-byte allocation", buffer->bounds.size())
                                                : std::string(nameOf(space));
  const auto [excess, phrase] = excessOf(region.span(), buffer->bounds, object);
  return at(*buffer, excess, {Kind::OutOfBounds, fmt::format("{}, {}", action, phrase), {site}});
}

void BoundsChecker::reportOperands(const Actor& actor, const Footprint& footprint) const {
  scene_->report(Kind::InvalidOperand, actor, [&] {
    return scene_->finding(Kind::InvalidOperand,
                           fmt::format("{} needs {}", scene_->instructionOf(actor), footprint.violated),
                           {scene_->siteOf(actor, "issue")});
  });
}

void BoundsChecker::reportBounds(const Actor& actor, const Operand& operand, const Region& region,
                                 const Buffer* buffer) const {
  if (actor.traits.unchecked) return;
  scene_->verdict.add(keyOfStray(actor.stack, buffer), [&] {
    Finding finding = describeStray(scene_->siteOf(actor, nounOf(operand.mode)), operand.mode,
                                    operand.start.space, region, buffer);
    finding.kernel = scene_->kernel;
    // With the host's free as its other side, a kernel's stack goes on into its launch.
    if (finding.kind == Kind::UseAfterFree) {
      finding.sites[0].stack = scene_->verdict.stacks.concatenate(scene_->launchedAt, actor.stack);
    }
    return finding;
  });
}

void BoundsChecker::reportAlignment(const Actor& actor, const Operand& operand) const {
  scene_->report(Kind::Misaligned, actor, [&] {
    const Address start = operand.start;
    Finding finding = scene_->finding(
        Kind::Misaligned,
        fmt::format("{} {} {} at {:#x}, which is not a multiple of {}", scene_->instructionOf(actor),
                    verbOf(operand.mode), nameOf(start.space), start.offset, operand.alignment),
        {scene_->siteOf(actor, nounOf(operand.mode))});
    finding.space = start.space;
    finding.bytes = Region(static_cast<i64>(start.offset), operand.alignment).span();
    return finding;
  });
}

}  // namespace npusan
