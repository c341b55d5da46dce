#include "operators/search/guesses.h"

#include <deque>
#include <set>

#include "operators/search/forms.h"

namespace npusan::op {
namespace {

constexpr u32 kRanks[] = {2, 3, 1, 4, 5};
constexpr u32 kMostSeedRows = 6;
constexpr u32 kMostEndlessSeeds = 4;  // once the time is up, as each takes seconds
// With something accepted, the search only looks for further kinds of case.
constexpr u32 kTriesForMore = 2000;
constexpr u32 kTriesForAny = 60'000;
constexpr size_t kMostAccepted = 40;
constexpr i64 kSmallNumbers[] = {0, 1, 1, 2, 2, 3, 4, -1, -2, 8, 16, 32, 64, 128};

class Guesser {
 public:
  Guesser(const Statement& statement, Tiler& tiler, const Words& words, Random& random)
      : statement_(statement), tiler_(tiler), signature_(tiler.signature), words_(words), random_(random) {
    llvm::copy_if(statement.rows, std::back_inserter(rows_),
                  [this](u32 row) { return signature_.isPlain(row); });
    if (rows_.empty()) rows_ = statement.rows;
  }

  Guesses guess(const std::function<bool()>& hasTime) {
    for (const bool withOptional : {true, false}) {
      for (const u32 rank : kRanks) {
        if (endlessSeeds_ < kMostEndlessSeeds || hasTime())
          trySeeds(sketchOfRank(statement_, signature_, rank, withOptional));
      }
    }
    u32 lastTry = guesses_.accepted.empty() ? kTriesForAny : kTriesForMore;
    for (u32 tries = 0; tries < lastTry && !parents_.empty() && hasTime(); ++tries) {
      const Trial& parent = chooseParent();
      Sketch sketch = parent.sketch;
      do {
        mutate(sketch, parent);
      } while (random_.oneIn(2));
      if (random_.oneIn(3)) changeTwinsToo(parent.sketch, sketch);
      attempt(sketch);
      if (!guesses_.accepted.empty()) lastTry = std::min(lastTry, tries + kTriesForMore);
    }
    return guesses_;
  }

 private:
  void trySeeds(const Sketch& hinted) {
    Sketch equal = hinted;
    for (Operand& operand : equal.operands) {
      if (!operand.forms.empty()) operand.forms = hinted.operands[signature_.mainInput()].forms;
    }
    for (Sketch sketch : {hinted, equal}) {
      for (size_t place = 0; place < rows_.size();
           place += (rows_.size() + kMostSeedRows - 1) / kMostSeedRows) {
        setRow(sketch, rows_[place], statement_, signature_);
        const Trial trial = attempt(sketch);
        if (trial.failed()) guesses_.failed.push_back(trial);
        const bool endless = trial.answer.failure == Failure::Endless;
        endlessSeeds_ += endless ? 1 : 0;
        if (trial.accepted() || endless) return;
      }
    }
  }

  Trial attempt(const Sketch& sketch) {
    if (!fitsFormats(sketch, signature_)) return {};
    Trial trial = tiler_.tile(sketch);
    if (trial.concrete.hasEmptyTensor(signature_)) return {};
    const size_t edgesBefore = edges_.size();
    edges_.insert(trial.answer.edges.begin(), trial.answer.edges.end());
    if (edges_.size() > edgesBefore || parents_.size() < 2 * std::size(kRanks)) parents_.push_back(trial);
    if (!trial.accepted()) {
      if (trial.answer.edges.size() >= guesses_.nearest.answer.edges.size() && !trial.answer.edges.empty())
        guesses_.nearest = trial;
    } else if (guesses_.accepted.size() < kMostAccepted) {
      const std::vector<bool> presence = presenceOf(sketch);
      const bool allOrNone = presence == presenceOf(sketchOfRank(statement_, signature_, 1, true)) ||
                             presence == presenceOf(sketchOfRank(statement_, signature_, 1, false));
      const bool newKind =
          kinds_.emplace(presence, sketch.operands[signature_.mainInput()].forms[0].size()).second;
      if (keys_.insert(trial.key()).second || (newKind && allOrNone)) guesses_.accepted.push_back(trial);
    }
    return trial;
  }

  // One check often covers several tensors, such as a weight and a bias, and is passed only by all of them.
  void changeTwinsToo(const Sketch& before, Sketch& after) {
    const auto ports = llvm::make_filter_range(llvm::seq(signature_.ports()), [&](u32 port) {
      return port != signature_.mainInput() && !before.operands[port].forms.empty() &&
             !after.operands[port].forms.empty();
    });
    const auto changed =
        llvm::find_if(ports, [&](u32 port) { return before.operands[port] != after.operands[port]; });
    if (changed == ports.end()) return;
    const bool all = random_.oneIn(2);
    for (const u32 port : ports) {
      const bool isNeighbour = port + 1 == *changed || port == *changed + 1;
      if (before.operands[port].forms == before.operands[*changed].forms && (all || isNeighbour))
        after.operands[port].forms = after.operands[*changed].forms;
    }
  }

  // One that got further has taken more branches.
  const Trial& chooseParent() {
    const Trial* best = &random_.among(parents_);
    for (u64 rivals = random_.below(6); rivals > 0; --rivals) {
      const Trial& rival = random_.among(parents_);
      if (rival.answer.edges.size() > best->answer.edges.size()) best = &rival;
    }
    return *best;
  }

  // Null if the port that was drawn has no form to change.
  Form* anyForm(Sketch& sketch) {
    const u32 port = random_.below(signature_.ports());
    Operand& operand = sketch.operands[port];
    return operand.forms.empty() || operand.inferred || signature_.aliasOf(port) ? nullptr
                                                                                 : &operand.forms[0];
  }

  Extent anyExtent() {
    constexpr u32 kShapeSizes = 7;
    if (random_.oneIn(4)) return Extent::ofNumber(1 + static_cast<i64>(random_.below(4)));
    return Extent::ofSize(random_.below(kShapeSizes));
  }

  void mutate(Sketch& sketch, const Trial& parent) {
    Form& main = sketch.operands[signature_.mainInput()].forms[0];
    Form* form = anyForm(sketch);
    switch (random_.below(10)) {
      case 0: return setRow(sketch, random_.among(rows_), statement_, signature_);
      case 1: return toggleOptional(sketch);
      case 2:
      case 3: return changeAttribute(sketch);
      case 4:
        if (const Form* other = anyForm(sketch); form != nullptr && other != nullptr && form != &main)
          *form = *other;
        return;
      case 5:
        if (form != nullptr && !form->empty()) random_.among(*form) = anyExtent();
        return;
      case 6:
      case 7:
        if (!parent.answer.comparisons.empty()) satisfy(sketch, latest(parent.answer.comparisons));
        return;
      default:
        if (std::vector<Form> common = commonForms(main); form != nullptr && form != &main)
          *form = random_.among(common);
    }
  }

  // The check that failed is among the last.
  Comparison latest(const std::vector<Comparison>& comparisons) {
    Comparison comparison =
        comparisons[comparisons.size() - 1 -
                    random_.below(1 + random_.below(std::min<size_t>(comparisons.size(), 8)))];
    if (random_.oneIn(2)) std::swap(comparison.left, comparison.right);
    return comparison;
  }

  static Extent extentFor(i64 number, const Sizes& sizes) {
    constexpr u32 kShapeSizes = 7;
    for (const i64 factor : {1, 2, 4}) {
      for (u32 product = 1; product < 1U << kShapeSizes; ++product) {
        if (const Extent extent{product, factor}; number > 4 && extent.valueFor(sizes) == number)
          return extent;
      }
    }
    return Extent::ofNumber(number);
  }

  // Turns one rank, axis or attribute that has the left number into the right one.
  void satisfy(Sketch& sketch, Comparison comparison) {
    const auto from = static_cast<i64>(comparison.left);
    const auto to = static_cast<i64>(comparison.right);
    constexpr i64 kLargestGuess = 1 << 16;
    if (to > kLargestGuess) return;
    std::vector<std::function<void()>> changes;
    for (const auto& [port, operand] : llvm::enumerate(sketch.operands)) {
      if (operand.forms.empty() || operand.inferred) continue;
      Form& form = operand.forms[0];
      if (std::ssize(form) == from && to <= kMostAxes && port != signature_.mainInput()) {
        changes.emplace_back([this, &form, to] {
          while (std::ssize(form) > to) form.erase(form.begin() + random_.below(form.size()));
          while (std::ssize(form) < to)
            form.insert(form.begin() + random_.below(form.size() + 1), anyExtent());
        });
      }
      for (Extent& extent : form) {
        if (to > 0 && extent.valueFor(sketch.sizes) == from)
          changes.emplace_back([&extent, &sketch, to] { extent = extentFor(to, sketch.sizes); });
      }
    }
    for (const auto& [place, value] : llvm::enumerate(sketch.attributes)) {
      if (statement_.statesAttribute[place]) continue;
      const AttributeType type = signature_.attributes[place].type;
      if (type == AttributeType::Int && value == std::to_string(from))
        changes.emplace_back([&value, to] { value = std::to_string(to); });
      if (const Words items = partsOf(value, ',');
          type == AttributeType::ListInt && std::ssize(items) == from && to <= kMostAxes)
        changes.emplace_back([&value, to, item = items.empty() ? "1" : items[0]] {
          value = llvm::join(Words(to, item), ",");
        });
    }
    if (!changes.empty()) random_.among(changes)();
  }

  void toggleOptional(Sketch& sketch) {
    const u32 port = random_.below(signature_.definition.inputs.size());
    if (signature_.port(port).presence != Presence::Optional || statement_.statesShape[port] ||
        port == signature_.mainInput())
      return;
    std::vector<Form>& forms = sketch.operands[port].forms;
    const Form& main = sketch.operands[signature_.mainInput()].forms[0];
    forms =
        forms.empty() ? std::vector<Form>{formForRole(signature_.roleOf(port), main)} : std::vector<Form>();
  }

  void changeAttribute(Sketch& sketch) {
    if (sketch.attributes.empty()) return;
    const size_t place = random_.below(sketch.attributes.size());
    if (statement_.statesAttribute[place]) return;
    std::string& value = sketch.attributes[place];
    const std::string number =
        std::to_string(random_.oneIn(4) ? sketch.sizes[random_.below(5)] : random_.among(kSmallNumbers));
    switch (signature_.attributes[place].type) {
      case AttributeType::Bool: value = value == "true" ? "false" : "true"; return;
      case AttributeType::Float: value = std::array{"0", "1", "0.5"}[random_.below(3)]; return;
      case AttributeType::Int: value = number; return;
      case AttributeType::String:
        if (!words_.empty()) value = random_.among(words_);
        return;
      case AttributeType::ListInt:
        // A range, or the same number for each axis.
        value = random_.oneIn(4)
                    ? "0," + number
                    : llvm::join(Words(1 + random_.below(6), std::to_string(random_.below(3))), ",");
        return;
      default: return;
    }
  }

  const Statement& statement_;
  Tiler& tiler_;
  const Signature& signature_;
  const Words& words_;
  Random& random_;
  std::vector<u32> rows_;
  std::deque<Trial> parents_;
  std::set<u32> edges_;
  std::set<std::pair<std::vector<bool>, size_t>> kinds_;
  std::set<u64> keys_;
  u32 endlessSeeds_ = 0;
  Guesses guesses_;
};

}  // namespace

Sketch sketchOfRank(const Statement& statement, const Signature& signature, u32 rank, bool withOptional) {
  Sketch sketch = statement.sketch;
  const Form main = formOfRank(rank);
  for (u32 port = 0; port < signature.ports(); ++port) {
    const Presence presence = signature.port(port).presence;
    const bool isMain = port == signature.mainInput();
    const bool leftOut = statement.statesShape[port] ||
                         (presence == Presence::Optional && signature.isInput(port) && !withOptional);
    if (leftOut && !isMain) continue;
    Operand& operand = sketch.operands[port];
    operand.forms = {isMain ? main : formForRole(signature.roleOf(port), main)};
    operand.repeated = presence == Presence::List;
    operand.inferred = !signature.isInput(port) && signature.definition.infersShapes;
    operand.reshaped = !signature.isInput(port) && signature.reshapesOutputs();
  }
  return sketch;
}

Guesses guessSketches(const Statement& statement, Tiler& tiler, const Words& words, Random& random,
                      const std::function<bool()>& hasTime) {
  return Guesser(statement, tiler, words, random).guess(hasTime);
}

std::vector<bool> presenceOf(const Sketch& sketch) {
  std::vector<bool> presence;
  presence.reserve(sketch.operands.size());
  for (const Operand& operand : sketch.operands) presence.push_back(!operand.forms.empty());
  return presence;
}

void setRow(Sketch& sketch, u32 row, const Statement& statement, const Signature& signature) {
  const Definition& definition = signature.definition;
  sketch.row = row;
  for (const auto& [place, attribute] : llvm::enumerate(definition.attributes)) {
    const std::string name = foldedName(attribute.name);
    if (attribute.type == AttributeType::Int && !statement.statesAttribute[place] &&
        !definition.outputs.empty() && (name == "dtype" || name == "dsttype" || name == "dstdtype"))
      sketch.attributes[place] = std::to_string(definition.outputs[0].types[row]);
  }
}

bool fitsFormats(const Sketch& sketch, const Signature& signature) {
  const u32 main = signature.mainInput();
  const TensorFormat* format = findFormat(signature.port(main).formats[sketch.row]);
  const std::vector<Form>& forms = sketch.operands[main].forms;
  return format == nullptr || format->rank == 0 || forms.empty() || forms[0].size() == format->rank;
}

}  // namespace npusan::op
