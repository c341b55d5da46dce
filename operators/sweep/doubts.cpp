#include "operators/sweep/doubts.h"

namespace npusan::op {
namespace {

constexpr Effects kHostFails = 1U << 0U;
constexpr Effects kMissesTensor = 1U << 1U;  // any fault in GM but a conflict
constexpr Effects kConflictInGm = 1U << 2U;
constexpr Effects kWrongOperand = 1U << 3U;  // an address, a length or an undefined value inside the core
constexpr Effects kStops = 1U << 4U;
constexpr Effects kOtherEffect = 1U << 5U;
constexpr Effects kInGm = kMissesTensor | kConflictInGm;
constexpr Effects kFollowsNumbers = kHostFails | kInGm | kWrongOperand | kStops;

struct Guess {
  std::string assumption;  // empty if it goes without saying
  Effects effects = 0;
  bool distrusted = false;
};

// The guesses of a case that bear on one finding.
class Guesswork {
 public:
  Guesswork(const Trial& trial, const Sighting* sighting, const Subject& subject)
      : trial_(trial),
        sighting_(sighting),
        signature_(subject.signature),
        family_(subject.families[trial.family]) {
    addEmptiness();
    for (u32 port = 0; port < signature_.ports(); ++port) addValues(port);
    addAbsence();
    addShapes();
    for (u32 place = 0; place < signature_.attributes.size(); ++place) addAttribute(place);
  }

  std::vector<Guess> guesses;

 private:
  bool isKind(StringRef kind) const { return sighting_ != nullptr && sighting_->kind == kind; }

  // Tiling takes numbers from two shapes that it does not compare.
  bool usesUncomparedShapes() const {
    return family_.scrutiny.size() - llvm::count(family_.scrutiny, Scrutiny::Ignored) > 1 &&
           llvm::any_of(llvm::seq(signature_.ports()), [this](u32 port) {
             return isShapeGuessed(port) && family_.scrutiny[port] == Scrutiny::Used;
           });
  }

  void addEmptiness() {
    if (!trial_.concrete.hasEmptyTensor(signature_) || trial_.sketch.usedSizes() == 0) return;
    guesses.push_back(
        {trial_.idle ? "the operator is tiled though all its outputs are empty, which an aclnn call skips"
                     : "the operator is given an empty tensor",
         kFollowsNumbers | kOtherEffect, true});
  }

  void addValues(u32 port) {
    const Fill& fill = trial_.concrete.fills[port];
    const std::vector<Shape>& tensors = trial_.concrete.tensors[port];
    const Port& declared = signature_.port(port);
    if (trial_.sketch.operands[port].fill || tensors.empty() || !signature_.isInput(port) ||
        (sighting_ == nullptr && !declared.hostReadsValues))
      return;
    const std::string assumption =
        fmt::format("{} may hold the values that the case gives it", declared.name);
    if (fill.kind == FillKind::Data) {
      // Tiling may take from other shapes how much of a mask is set.
      if (llvm::is_contained(declared.types, findElementType("bool")->number) &&
          isKind("uninitialized-read") && usesUncomparedShapes())
        guesses.push_back({assumption, effectOf(sighting_), true});
      // A kernel may assert that its data is, say, positive definite.
      return guesses.push_back({"", isKind("trap") ? kStops : 0});
    }
    if (signature_.roleOf(port) == Role::Index) {
      const bool repeats = elementsOf(tensors[0]) > static_cast<u64>(fill.values[1] - fill.values[0] + 1);
      guesses.push_back({assumption, kMissesTensor | kStops});
      guesses.push_back({"", kConflictInGm, repeats});
    } else {
      // What counts and boundaries must add up to is not known. Paddings agree with the output's shape.
      guesses.push_back({assumption, kFollowsNumbers, signature_.roleOf(port) != Role::Paddings});
    }
  }

  // A definition that calls an input optional has vouched for that.
  void addAbsence() {
    Words absent;
    for (u32 port = 0; port < signature_.ports() && !family_.stated; ++port) {
      if (trial_.concrete.tensors[port].empty()) absent.push_back(signature_.port(port).name);
    }
    const bool mayUseAbsent = sighting_ != nullptr ? sighting_->overrunsGm() && !sighting_->port
                                                   : trial_.answer.failure == Failure::Crash;
    if (mayUseAbsent && !absent.empty())
      guesses.push_back({fmt::format("{} may be absent", fmt::join(absent, " and "))});
  }

  bool isShapeGuessed(u32 port) const {
    const Operand& operand = family_.plain.sketch.operands[port];
    return !operand.forms.empty() && !operand.inferred && !signature_.aliasOf(port) &&
           family_.scrutiny[port] != Scrutiny::Refused &&
           (port != signature_.mainInput() || family_.scrutiny[port] == Scrutiny::Ignored);
  }

  void addShapes() {
    Words names;
    for (u32 port = 0; port < signature_.ports(); ++port) {
      const bool used = family_.scrutiny[port] == Scrutiny::Used;
      const bool concerned = sighting_ != nullptr && sighting_->port == port;
      if (!isShapeGuessed(port) || !(used || concerned)) continue;
      names.push_back(signature_.port(port).name);
      if (used && usesUncomparedShapes()) guesses.push_back({"", kFollowsNumbers});
      // A shape that comes from a name may be large enough on plain sizes, and too small on others.
      if (concerned)
        guesses.push_back(
            {"", kInGm, llvm::is_contained({Role::PerColumn, Role::PerRow}, signature_.roleOf(port))});
    }
    if (!names.empty())
      guesses.push_back({fmt::format("{} may have that shape, which the operator does not check",
                                     fmt::join(names, " and "))});
  }

  void addAttribute(u32 place) {
    const Attribute& attribute = signature_.attributes[place];
    const std::string& value = trial_.concrete.attributes[place];
    if (family_.statement->statesAttribute[place] || attribute.type == AttributeType::Bool) return;
    if (namesAxis(attribute) && family_.ignoresAxisLength)
      guesses.push_back(
          {fmt::format("the axis of {} may have that length, which tiling ignores", attribute.name),
           kFollowsNumbers, true});
    const bool isGuessed = attribute.required && attribute.type >= AttributeType::Int;
    const bool isUncheckedNumber = attribute.type == AttributeType::Int &&
                                   place < family_.uncheckedAttributes.size() &&
                                   family_.uncheckedAttributes[place];
    guesses.push_back({attribute.required || value != attribute.defaultValue
                           ? fmt::format("{} may be {}", attribute.name, value.empty() ? "empty" : value)
                           : "",
                       isGuessed ? kFollowsNumbers & ~kHostFails : 0, isUncheckedNumber});
  }

  const Trial& trial_;
  const Sighting* sighting_;
  const Signature& signature_;
  const Family& family_;
};

}  // namespace

Effects effectOf(const Sighting* sighting) {
  if (sighting == nullptr) return kHostFails;
  const auto isOneOf = [sighting](std::initializer_list<StringRef> kinds) {
    return llvm::is_contained(kinds, sighting->kind);
  };
  if (sighting->inGm) return isOneOf({"race", "cache-hazard"}) ? kConflictInGm : kMissesTensor;
  if (isOneOf({"out-of-bounds", "misaligned", "invalid-operand", "uninitialized-read"})) return kWrongOperand;
  return isOneOf({"trap", "deadlock"}) ? kStops : kOtherEffect;
}

bool mayComeFromGuess(const Trial& trial, const Sighting& sighting, const Subject& subject) {
  return llvm::any_of(
      Guesswork(trial, &sighting, subject).guesses,
      [effect = effectOf(&sighting)](const Guess& guess) { return (guess.effects & effect) != 0; });
}

Doubt doubtAbout(const Trial& trial, const Sighting* sighting, const Subject& subject) {
  const Effects misfits = sighting != nullptr ? subject.families[trial.family].misfits : 0;
  Doubt doubt;
  const Guesswork work(trial, sighting, subject);
  for (const Guess& guess : work.guesses) {
    if (!guess.assumption.empty()) doubt.assumptions.push_back(guess.assumption);
    if ((guess.effects & effectOf(sighting)) != 0 && (guess.distrusted || (guess.effects & misfits) != 0))
      ++doubt.reasons;
  }
  if (doubt.reasons > 0 && doubt.assumptions.empty()) doubt.assumptions.emplace_back(kMeantCase);
  return doubt;
}

}  // namespace npusan::op
