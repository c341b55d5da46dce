#include "operators/sweep/doubts.h"

namespace npusan::op {
namespace {

bool guessesValues(const Trial& trial, u32 port) {
  return !trial.sketch.operands[port].fill && trial.concrete.fills[port].kind != FillKind::Data &&
         !trial.concrete.tensors[port].empty();
}

bool isShapeGuessed(const Family& family, const Signature& signature, u32 port) {
  if (port >= signature.ports()) return false;
  const Operand& operand = family.plain.sketch.operands[port];
  return !operand.forms.empty() && !operand.inferred && !signature.aliasOf(port) &&
         family.scrutiny[port] != Scrutiny::Refused &&
         (port != signature.mainInput() || family.scrutiny[port] == Scrutiny::Ignored);
}

bool repeatsIndices(const Trial& trial, u32 port) {
  const Fill& fill = trial.concrete.fills[port];
  return fill.kind != FillKind::Listed &&
         elementsOf(trial.concrete.tensors[port][0]) > static_cast<u64>(fill.values[1] - fill.values[0] + 1);
}

}  // namespace

bool mayComeFromGuess(const Sighting& sighting, const Family& family, const Signature& signature) {
  const bool guessesAnyValues = llvm::any_of(
      llvm::seq(signature.ports()), [&family](u32 port) { return guessesValues(family.plain, port); });
  if (family.mayBeInconsistent(signature) || family.guessesAttribute || guessesAnyValues) return true;
  return sighting.inGm && sighting.port && isShapeGuessed(family, signature, *sighting.port);
}

Doubt doubtAbout(const Trial& trial, const Sighting* sighting, const Subject& subject) {
  const Signature& signature = subject.signature;
  const Family& family = subject.families[trial.family];
  Doubt doubt;
  if (trial.concrete.hasEmptyTensor() && trial.sketch.usedSizes() != 0) {
    doubt = {{trial.idle ? "the operator is tiled though all its outputs are empty, which an aclnn call skips"
                         : "the operator is given an empty tensor"},
             true};
  }
  Words shapes;
  Words absent;
  for (u32 port = 0; port < signature.ports(); ++port) {
    const std::string& name = signature.port(port).name;
    if (trial.concrete.tensors[port].empty() && !family.stated) absent.push_back(name);
    if (isShapeGuessed(family, signature, port) &&
        (family.scrutiny[port] == Scrutiny::Used || (sighting != nullptr && sighting->port == port)))
      shapes.push_back(name);
    if (!guessesValues(trial, port) || (sighting == nullptr && !signature.port(port).hostReadsValues))
      continue;
    doubt.assumptions.push_back(fmt::format("{} may hold the values that the case gives it", name));
    const bool conflictInGm = sighting != nullptr && sighting->inGm &&
                              (sighting->kind == "race" || sighting->kind == "cache-hazard");
    // What counts and boundaries must add up to is not known, and the kernel's addresses and lengths follow
    // from them.
    const bool followsValues =
        sighting == nullptr || sighting->inGm ||
        llvm::is_contained({"uninitialized-read", "out-of-bounds", "invalid-operand"}, sighting->kind);
    doubt.serious |=
        signature.roleOf(port) == Role::Index ? conflictInGm && repeatsIndices(trial, port) : followsValues;
  }
  const bool mayUseAbsent = sighting != nullptr ? sighting->overrunsGm() && !sighting->port
                                                : trial.answer.failure == Failure::Crash;
  if (mayUseAbsent && !absent.empty())
    doubt.assumptions.push_back(fmt::format("{} may be absent", fmt::join(absent, " and ")));
  if (sighting != nullptr && sighting->inGm && !shapes.empty()) {
    // A tensor that is too large on plain sizes may be too small on others.
    const bool isGuessedByName =
        sighting->port && isShapeGuessed(family, signature, *sighting->port) &&
        llvm::is_contained({Role::PerColumn, Role::PerRow}, signature.roleOf(*sighting->port));
    doubt.serious |= family.fitsLoosely || isGuessedByName;
  }
  if (!shapes.empty())
    doubt.assumptions.push_back(
        fmt::format("{} may have that shape, which the operator does not check", fmt::join(shapes, " and ")));
  for (const auto& [place, attribute] : llvm::enumerate(signature.definition.attributes)) {
    const std::string& value = trial.concrete.attributes[place];
    if (!family.statement->statesAttribute[place] && attribute.type != AttributeType::Bool &&
        (attribute.required || value != attribute.defaultValue))
      doubt.assumptions.push_back(
          fmt::format("{} may be {}", attribute.name, value.empty() ? "empty" : value));
  }
  return doubt;
}

}  // namespace npusan::op
