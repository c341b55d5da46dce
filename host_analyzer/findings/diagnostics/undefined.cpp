#include "host_analyzer/findings/diagnostics/undefined.h"

#include "host_analyzer/findings/diagnostics/phrases.h"

namespace npusan::fault {
namespace {

struct RegisterWords {
  std::string_view role;
  std::string_view setter;
};

RegisterWords wordsForUnset(Register name) {
  switch (name) {
    case Register::Inert: return {"a vector register", "vdup or Duplicate on it"};
    case Register::DeqScale: return {"the scale in DEQSCALE", "set_deqscale or SetDeqScale"};
    case Register::QuantPre: return {"the scale in QUANT_PRE", "set_quant_pre or SetFixpipePreQuantFlag"};
    case Register::LreluAlpha: return {"the slope in LRELU_ALPHA", "set_lrelu_alpha"};
    case Register::Padding: return {"the pad value", "set_padding or SetLoadDataPaddingValue"};
    case Register::PadValueNdDma: return {"the pad value", "set_pad_val_nddma"};
    default: return {"the pad value", "set_mov_pad_val or SetPadValue"};
  }
}

std::string adviceOnUnset(Register name) { return fmt::format("call {} first", wordsForUnset(name).setter); }

std::string explanationOf(const UndefinedOrigin& origin) {
  if (!origin.firstRead) {
    return origin.cause == Undefinedness::LeftOver
               ? "which nothing has written since its queue's buffer was allocated again"
               : "which nothing has written";
  }
  const std::string& reader = origin.firstRead->instruction;
  switch (origin.cause) {
    case Undefinedness::LeftOver:
      return fmt::format(
          "which comes from bytes that an earlier use left in a queue's buffer, and that {} read", reader);
    case Undefinedness::Padding:
      return fmt::format("which comes from an allocation's uninitialised padding that {} read", reader);
    case Undefinedness::UnsetRegister:
      return fmt::format("which comes from {} that {} used, and that the kernel never set",
                         wordsForUnset(origin.unset).role, reader);
    default: return fmt::format("which comes from uninitialised bytes that {} read", reader);
  }
}

Finding describeUndefined(const std::string& action, const FindingSite& site, const UndefinedOrigin& origin,
                          bool strict) {
  Finding finding{
      Kind::UninitializedRead, fmt::format("{}, {}", action, explanationOf(origin)), {site}, origin.kernel};
  if (origin.firstRead) finding.sites.push_back(*origin.firstRead);
  if (!origin.tensor.empty()) {
    finding.message += " from " + origin.tensor;
    finding.sites.push_back(hostSite("allocate", "PyTorch", origin.tensorMadeAt));
  }
  if (origin.cause == Undefinedness::UnsetRegister) finding.fix = adviceOnUnset(origin.unset);
  if (origin.cause == Undefinedness::LeftOver) {
    finding.fix = "use only what has been written since AllocTensor, or keep lasting data in a TBuf";
    // The bytes are still there, and some kernels count on it.
    if (!strict) finding.severity = Severity::warning;
  }
  return finding;
}

std::string dependentOn(ValueUse use) {
  switch (use) {
    case ValueUse::Branch: return "a branch";
    case ValueUse::Address: return "an address";
    case ValueUse::Operand: return "an instruction's operand";
    default: return "a stored value";
  }
}

}  // namespace

Finding describe(const UndefinedRead& fault) {
  const std::string action = fault.object.space == Space::Stack
                                 ? fmt::format("{} {} a variable", fault.site.instruction, verbOf(fault.mode))
                                 : describeAccess(fault.site, fault.mode, fault.object.space, fault.shown);
  return at(fault.object, fault.undefined, describeUndefined(action, fault.site, fault.origin, fault.strict));
}

Finding describe(const UndefinedDownload& fault) {
  Finding finding = describeUndefined(
      fmt::format("{} gives the host {}", fault.site.instruction, describeRange(Space::GM, fault.undefined)),
      fault.site, fault.origin, fault.strict);
  if (!fault.origin.firstRead && !fault.strict) finding.severity = Severity::warning;
  return at(fault.allocation, fault.undefined, std::move(finding));
}

Finding describe(const UnsetRegisterRead& fault) {
  return {.kind = fault.kKind,
          .message = fmt::format("{} uses {}, which the kernel never set", fault.site.instruction,
                                 wordsForUnset(fault.name).role),
          .sites = {fault.site},
          .fix = adviceOnUnset(fault.name)};
}

Finding describe(const UnsetScalar& fault) {
  Finding finding{.kind = fault.kKind, .sites = {fault.site}, .space = Space::Stack};
  finding.sites.front().instruction = "the kernel";
  FindingSite source = finding.sites.front();
  source.stack = fault.source;
  std::string value = "a variable that was never set, or on a division by zero";
  if (fault.variable == kInactiveLane) {
    value = "a shuffle from a lane that is not active there";
    finding.fix =
        "let all the lanes that it reads reach the shuffle together, or do not use what the others give";
    source.access = "shuffle";
    finding.sites.insert(finding.sites.begin(), source);
  } else if (!fault.variable.empty()) {
    value = fmt::format("'{}', which was never set", fault.variable);
    finding.fix = "give it a value on every path";
    source.access = "declaration";
    finding.sites.push_back(source);
  } else if (fault.source != kNoStack) {
    value = "the result of a division by zero";
    source.access = "division";
    finding.sites.insert(finding.sites.begin(), source);
  }
  finding.message = fmt::format("{} depends on {}", dependentOn(fault.use), value);
  return finding;
}

}  // namespace npusan::fault
