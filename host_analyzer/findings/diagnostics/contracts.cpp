#include "host_analyzer/findings/diagnostics/contracts.h"

#include "host_analyzer/findings/diagnostics/phrases.h"

namespace npusan::fault {
namespace {

// The function of the library that the user's code has called.
std::string_view calledFunction(const Stacks& stacks, StackId stack) {
  while (stacks.top(stacks.callersOf(stack)).library) stack = stacks.callersOf(stack);
  return stacks.top(stack).function;
}

FindingSite siteOfCall(const CallPlace& call) {
  return {call.core, std::string(nameOf(Pipe::S)), "call",
          std::string(calledFunction(call.stacks, call.stack)), call.stack};
}

struct Wording {
  std::string message;  // after the name of the call
  std::string fix;
};

Wording roundedDown(const RuleInDoubt& rule, std::string_view unit, std::string_view fix) {
  return {fmt::format("is given a count of {}, and the chip gets {}: it takes whole {} of {} elements",
                      rule.value, rule.value - rule.value % rule.limit, unit, rule.limit),
          std::string(fix)};
}

Wording wordingOf(const RuleInDoubt& rule) {
  switch (rule.rule) {
    case Rule::WholeBlocks: return roundedDown(rule, "blocks", "use DataCopyPad, or round the count up");
    case Rule::WholeRepeats: return roundedDown(rule, "repeats", "round the count up");
    case Rule::Issues:
      return {"does nothing, because this chip does not have that mode for these data types",
              "choose a mode that the call's documentation lists for them"};
    case Rule::SizeGiven:
      return {"reads the size of a GlobalTensor that was given none", "pass a count to SetGlobalBuffer"};
    case Rule::SourceApart:
      return {"is given a destination that overlaps a source, which its documentation forbids",
              "give the destination a tensor of its own"};
    case Rule::NotInPlace:
      return {"works in place, which its documentation forbids, although this library's code allows it",
              "give the destination a tensor of its own"};
    case Rule::ScratchApart:
      return {"is given scratch space that overlaps an operand, which its documentation forbids",
              "give the scratch space a buffer of its own"};
    case Rule::EventId:
      return {fmt::format("runs out of event ids: it takes id {}, and the chip gets {}, which is in use",
                          rule.value, rule.value % kEventIds),
              "call ReleaseEventID after each wait, and keep fewer buffers in flight between two pipes"};
    case Rule::BufferCount:
      return {fmt::format("makes {} buffers in all, and there is room to keep track of {}", rule.value,
                          rule.limit),
              "use fewer buffers, or give a TBufPool a larger bufIDSize"};
    case Rule::PoolSize:
      return {fmt::format("takes {} bytes in all from a pool of {}", rule.value, rule.limit),
              "make the pool larger; each buffer is rounded up to 32 bytes"};
  }
  return {};
}

}  // namespace

Kind kindOfRule(Rule rule) {
  switch (rule) {
    case Rule::SizeGiven: return Kind::UninitializedRead;
    case Rule::EventId: return Kind::FlagMisuse;
    case Rule::BufferCount:
    case Rule::PoolSize: return Kind::OutOfBounds;
    default: return Kind::InvalidOperand;
  }
}

Finding describe(const BrokenRule& fault) {
  const Rule rule = fault.rule.rule;
  const FindingSite site = siteOfCall(fault.call);
  const auto [message, fix] = wordingOf(fault.rule);
  Finding finding{
      .kind = kindOfRule(rule), .message = site.instruction + " " + message, .sites = {site}, .fix = fix};
  if (rule == Rule::NotInPlace) finding.severity = Severity::warning;
  if (rule == Rule::SourceApart || rule == Rule::NotInPlace || rule == Rule::ScratchApart) {
    finding.space = Space::UB;
    finding.bytes = Region(fault.rule.limit, fault.rule.value - fault.rule.limit).span();
  }
  return finding;
}

Finding describe(const BufferPastMemory& fault) {
  const FindingSite site = siteOfCall(fault.call);
  const auto [excess, phrase] = excessOf(fault.bytes, {0, fault.capacity},
                                         fmt::format("the {}-byte {}", fault.capacity, nameOf(fault.space)));
  return {.kind = fault.kKind,
          .message = fmt::format("{} places a buffer at {}, {}", site.instruction,
                                 describeRange(fault.space, fault.bytes), phrase),
          .sites = {site},
          .space = fault.space,
          .bytes = excess,
          .fix = "make the buffers smaller; each is rounded up to 32 bytes"};
}

Finding describe(const WrappedNumber& fault) {
  const Narrowing& number = fault.narrowing;
  Finding finding{.kind = fault.kKind,
                  .message = fmt::format(
                      "{} is given a count or stride of {}, which wraps in {} bits, so the chip gets {}",
                      fault.site.instruction, number.given, number.bits, number.received),
                  .sites = {fault.site},
                  .fix = "split the operation, or use a form of it whose field is wider"};
  if (fault.convertedAt != kNoStack)
    finding.sites.push_back({fault.site.core, std::string(nameOf(Pipe::S)), "conversion",
                             fmt::format("a cast to {} bits", number.bits), fault.convertedAt});
  return finding;
}

Finding describe(const LostToScratch& fault) {
  return {
      .kind = fault.kKind,
      .message = fmt::format("{}, which {} has overwritten as its scratch space",
                             describeAccess(fault.read, Mode::Read, Space::UB, fault.bytes),
                             calledFunction(fault.stacks, fault.write.stack)),
      .sites = {fault.read, fault.write},
      .space = Space::UB,
      .bytes = fault.bytes,
      .fix =
          "keep tensors out of the UB that this call reserves, or pass it a scratch tensor if it takes one"};
}

}  // namespace npusan::fault
