#include "operators/search/families.h"

#include <set>

#include "operators/search/forms.h"

namespace npusan::op {
namespace {

constexpr size_t kMostFamilies = 24;
constexpr size_t kMostChoices = 8;
// An axis stays aligned, so that only a comparison with another shape refuses it.
constexpr i64 kAlignedStep = 224;
// No operator takes these on purpose.
constexpr const char* kAbsurdNumber = "1000003";
constexpr const char* kNextAbsurdNumber = "1000004";
constexpr const char* kAbsurdWord = "npusan";

bool tilesAlike(const Tiled& one, const Tiled& other) { return encoded(one) == encoded(other); }

}  // namespace

bool Family::allows(const Sketch& sketch) const {
  for (const auto& [place, value] : llvm::enumerate(sketch.attributes)) {
    if (llvm::is_contained(droppedChoices, std::pair(place, value))) return false;
  }
  return explored;
}

bool FamilyMaker::hasOwnShape(const Sketch& sketch, u32 port) const {
  return !sketch.operands[port].forms.empty() && !sketch.operands[port].inferred && !signature_.aliasOf(port);
}

Trial FamilyMaker::simplified(Trial trial, const Statement& statement, bool byRole) {
  const auto keepIfAccepted = [&](const auto& change) {
    Sketch sketch = trial.sketch;
    change(sketch);
    if (sketch.operands == trial.sketch.operands && sketch.attributes == trial.sketch.attributes) return true;
    Trial changed = tiler_.tile(sketch);
    if (!changed.accepted() || changed.concrete.hasEmptyTensor(signature_)) return false;
    return trial = std::move(changed), true;
  };
  const u32 mainPort = signature_.mainInput();
  // One change can open the way for another.
  for (int round = 0; round < 2; ++round) {
    Sketch defaults = statement.sketch;
    setRow(defaults, trial.sketch.row, statement, signature_);
    for (size_t place = 0; place < defaults.attributes.size(); ++place)
      keepIfAccepted([&](Sketch& sketch) { sketch.attributes[place] = defaults.attributes[place]; });
    const Form free = formOfRank(trial.sketch.operands[mainPort].forms[0].size());
    for (size_t axis = 0; axis < free.size(); ++axis) {
      keepIfAccepted([&](Sketch& sketch) {
        const Extent old = sketch.operands[mainPort].forms[0][axis];
        for (Operand& operand : sketch.operands) {
          if (!operand.forms.empty() && operand.forms[0].size() == free.size() &&
              operand.forms[0][axis] == old)
            operand.forms[0][axis] = free[axis];
        }
      });
    }
    const Form main = trial.sketch.operands[mainPort].forms[0];
    for (u32 port = 0; port < signature_.ports(); ++port) {
      if (port == mainPort || !hasOwnShape(trial.sketch, port)) continue;
      std::vector<Form> forms = commonForms(main);
      if (byRole) forms.insert(forms.begin(), formForRole(signature_.roleOf(port), main));
      std::ignore = llvm::any_of(forms, [&](const Form& form) {
        return keepIfAccepted([&](Sketch& sketch) { sketch.operands[port].forms[0] = form; });
      });
    }
  }
  return trial;
}

Scrutiny FamilyMaker::scrutinyOf(const Trial& plain, u32 port) {
  if (!hasOwnShape(plain.sketch, port)) return Scrutiny::Ignored;
  Scrutiny scrutiny = Scrutiny::Refused;
  for (const bool last : {false, true}) {
    Sketch sketch = plain.sketch;
    Form& form = sketch.operands[port].forms[0];
    if (form.empty()) form.emplace_back();
    (last ? form.back() : form.front()).offset += kAlignedStep;
    Trial wrong = tiler_.tile(sketch);
    if (!wrong.accepted()) continue;
    if (!signature_.isInput(port)) wrong.answer.tiled.outputs = plain.answer.tiled.outputs;
    scrutiny = std::max(
        scrutiny, tilesAlike(wrong.answer.tiled, plain.answer.tiled) ? Scrutiny::Ignored : Scrutiny::Used);
  }
  return scrutiny;
}

// When the attribute names it. Without indices into it, the kernel is then for one length, such as 3.
bool FamilyMaker::ignoresLastAxis(Sketch sketch, u32 attribute) {
  const Form& main = sketch.operands[signature_.mainInput()].forms[0];
  if (main.empty() || main.back() != Extent::ofSize(0) ||
      llvm::any_of(llvm::seq(signature_.ports()),
                   [this](u32 port) { return signature_.roleOf(port) == Role::Index; }))
    return false;
  sketch.attributes[attribute] = std::to_string(main.size() - 1);
  const Tiled before = tiler_.tile(sketch).answer.tiled;
  sketch.sizes[0] += kAlignedStep;
  Tiled after = tiler_.tile(sketch).answer.tiled;
  after.outputs = before.outputs;
  return before.accepted && tilesAlike(before, after);
}

// If the operator checks the attribute, any value that it accepts. Otherwise those for which it has a branch.
Words FamilyMaker::choicesFor(Family& family, u32 attribute) {
  const Trial& plain = family.plain;
  const Attribute& declared = signature_.attributes[attribute];
  const auto tileWith = [&](const std::string& value) {
    Sketch sketch = plain.sketch;
    sketch.attributes[attribute] = value;
    return tiler_.tile(sketch);
  };
  Words candidates;
  bool checked = true;
  if (declared.type == AttributeType::Bool) {
    candidates = {"false", "true"};
  } else if (declared.type == AttributeType::String) {
    candidates = words_;
    checked = !tileWith(kAbsurdWord).accepted();
  } else if (namesAxis(declared)) {
    // The kernel of an operator that never looks at it is for one axis.
    const bool ignored = llvm::all_of(std::array{kAbsurdNumber, kNextAbsurdNumber}, [&](const char* axis) {
      return tilesAlike(tileWith(axis).answer.tiled, plain.answer.tiled);
    });
    const i64 rank = std::ssize(plain.concrete.tensors[signature_.mainInput()][0]);
    for (i64 axis = -1; axis < rank && !ignored; ++axis) candidates.push_back(std::to_string(axis));
    family.ignoresAxisLength = !ignored && ignoresLastAxis(plain.sketch, attribute);
  } else if (declared.type == AttributeType::Int && !StringRef(foldedName(declared.name)).ends_with("type")) {
    checked = !tileWith(kAbsurdNumber).accepted();
    candidates =
        checked ? Words{"0", "1", "2", "3", "4", "8", "16", "32", "64", "128"} : Words{"0", "1", "2", "3"};
  } else if (const size_t length = partsOf(plain.sketch.attributes[attribute], ',').size();
             declared.type == AttributeType::ListInt && length > 0 &&
             llvm::Regex("ksize|kernel|stride").match(declared.name)) {
    const auto listOf = [length](const char* item) { return llvm::join(Words(length, item), ","); };
    candidates = {listOf("1"), listOf("2"), listOf("3")};
  }
  family.uncheckedAttributes[attribute] = !checked;
  // It grows with the shapes, and a number would not.
  if (plain.sketch.attributes[attribute] != plain.concrete.attributes[attribute]) return {};
  Words choices;
  std::set<u32> edges(plain.answer.edges.begin(), plain.answer.edges.end());
  std::set<u64> keys = {plain.key()};
  for (const std::string& value : candidates) {
    if (value == plain.sketch.attributes[attribute] || choices.size() == kMostChoices) continue;
    const Trial trial = tileWith(value);
    const bool failing =
        trial.failed() || (trial.accepted() && !trial.idle && trial.answer.tiled.blocks == 0);
    if (failing) family.failingChoices.push_back(trial);
    if (failing || !trial.accepted() || trial.concrete.hasEmptyTensor(signature_)) continue;
    const size_t before = edges.size() + keys.size();
    edges.insert(trial.answer.edges.begin(), trial.answer.edges.end());
    keys.insert(trial.key());
    if (checked || edges.size() + keys.size() > before) choices.push_back(value);
  }
  return choices;
}

Family FamilyMaker::familyOf(const Trial& plain, const Statement& statement, bool stated) {
  Family family{plain, &statement, stated};
  for (const u32 row : statement.rows) {
    Sketch sketch = plain.sketch;
    setRow(sketch, row, statement, signature_);
    if (row == plain.sketch.row || (signature_.isPlain(row) && fitsFormats(sketch, signature_)))
      family.rows.push_back(row);
  }
  for (u32 port = 0; port < signature_.ports(); ++port) {
    const bool guessed = !stated || !statement.statesShape[port];
    family.scrutiny.push_back(guessed ? scrutinyOf(plain, port) : Scrutiny::Refused);
  }
  family.uncheckedAttributes.resize(signature_.attributes.size());
  for (u32 place = 0; place < signature_.attributes.size(); ++place) {
    const bool free = !statement.statesAttribute[place];
    family.attributeChoices.push_back(free && plain.accepted() ? choicesFor(family, place) : Words());
  }
  return family;
}

// A tensor that tiling ignores may be larger than its name suggests. A matrix that it reads, but compares
// with nothing, may be a factor of the main input.
std::vector<Sketch> FamilyMaker::rivalsOf(const Family& family) const {
  const Sketch& plain = family.plain.sketch;
  const std::vector<Form>& main = plain.operands[signature_.mainInput()].forms;
  std::vector<Sketch> rivals = {plain};
  for (u32 port = 0; port < signature_.ports(); ++port) {
    if (!hasOwnShape(plain, port) || port == signature_.mainInput()) continue;
    if (family.scrutiny[port] == Scrutiny::Ignored) rivals.front().operands[port].forms = main;
    if (family.scrutiny[port] != Scrutiny::Used || main[0].size() != 2 || plain.operands[port].forms != main)
      continue;
    for (const Form& form : formsOfFactor(main[0])) rivals.emplace_back(plain).operands[port].forms = {form};
  }
  return rivals;
}

std::vector<Family> FamilyMaker::familiesFor(const std::vector<Trial>& guesses, const Statement& statement) {
  std::vector<Family> families;
  const auto isNew = [&families](const Trial& trial) {
    return families.size() < kMostFamilies &&
           llvm::none_of(
               families,
               [&trial](const Family& known) {
                 return known.plain.sketch.operands == trial.sketch.operands &&
                        known.plain.sketch.attributes == trial.sketch.attributes;
               });
  };
  std::set<u64> keys;
  for (const Trial& guess : guesses) {
    for (const bool byRole : {true, false}) {
      const Trial simple = simplified(guess, statement, byRole);
      keys.insert(simple.key());
      if (!isNew(simple)) continue;
      families.push_back(familyOf(simple, statement, false));
      for (const Sketch& sketch : rivalsOf(families.back())) {
        if (const Trial rival = tiler_.tile(sketch); rival.accepted() && isNew(rival))
          families.push_back(familyOf(rival, statement, false));
      }
    }
    // Its odd shapes have a tiling key of their own, such as a broadcast. They count if the operator checks
    // them all.
    if (keys.contains(guess.key()) || !isNew(guess)) continue;
    Family odd = familyOf(guess, statement, false);
    odd.extra = true;
    const bool vouchedFor = llvm::all_of(llvm::seq(signature_.ports()), [&](u32 port) {
      return port == signature_.mainInput() || !hasOwnShape(guess.sketch, port) ||
             odd.scrutiny[port] == Scrutiny::Refused;
    });
    if (vouchedFor && odd.plain.sketch.attributes == simplified(guess, statement, true).sketch.attributes)
      families.push_back(std::move(odd));
  }
  return families;
}

}  // namespace npusan::op
