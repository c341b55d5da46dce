#include "operators/sweep/plan.h"

#include "operators/base/interruption.h"
#include "operators/search/forms.h"

namespace npusan::op {
namespace {

constexpr size_t kMostSeeds = 12;

std::map<std::string, std::string> tableOf(const Words& options, std::string_view option) {
  std::map<std::string, std::string> table;
  for (const StringRef text : options) {
    const auto [name, value] = text.split('=');
    if (!text.contains('='))
      throw UsageError(fmt::format("{} takes NAME=VALUE, not '{}'", option, text.str()));
    if (!table.emplace(name.trim(), value).second)
      throw UsageError(fmt::format("{} names {} twice", option, name.str()));
  }
  return table;
}

// What a string attribute may be is among the short strings of the host code.
Words wordsIn(const HostLibrary& host) {
  static const llvm::Regex kWord(R"re("([A-Za-z][A-Za-z0-9_]{0,19})")re");
  std::set<std::string> words;
  for (const fs::path& file : host.sources) {
    for (const StringRef line : llvm::split(sourceText(file), '\n')) {
      if (!line.contains('"') || line.contains("OP_LOG") || line.contains("put(") || line.contains("Cfg") ||
          line.contains("Config"))
        continue;
      for (const Words& match : matchesOf(kWord, line)) words.insert(match[1]);
    }
  }
  return {words.begin(), words.end()};
}

class Planner {
 public:
  Planner(Subject& subject, Evidence& evidence)
      : subject_(subject),
        evidence_(evidence),
        signature_(subject.signature),
        words_(wordsIn(subject.host)),
        maker_(subject.tiler, words_) {}

  Plan plan(Random& random, const std::function<bool()>& hasTime) {
    const OperatorRequest& request = subject_.request;
    const CaseText given{.inputs = tableOf(request.inputs, "--input"),
                         .outputs = tableOf(request.outputs, "--result"),
                         .attributes = tableOf(request.attributes, "--attr"),
                         .sizes = tableOf(request.sizes, "--size")};
    if (!given.empty() || request.caseFiles.empty()) add(given);
    for (const CaseFile& file : subject_.caseFiles) addFile(file);
    if (request.sweep && open_.empty() && llvm::none_of(subject_.families, std::mem_fn(&Family::explored)))
      open_.push_back(&subject_.statements.emplace_back(readStatement({}, signature_)));
    for (const Statement* statement : open_) guess(*statement, random, hasTime);
    return plan_;
  }

 private:
  // The vendor's files may call an operator by another name.
  bool isForAnother(const CaseText& text) const {
    const auto isNamed = [&text](const Definition& each) {
      return foldedName(text.type) == foldedName(each.type);
    };
    if (text.type.empty() || isNamed(signature_.definition)) return false;
    if (llvm::any_of(subject_.host.server->definitions(), isNamed)) return true;
    if (text.foreign) return false;
    throw UsageError(fmt::format("{}: the project has no operator {}", text.origin, text.type));
  }

  void addFile(const CaseFile& file) {
    size_t count = 0;
    Words reasons;
    for (const CaseText& text : readCaseFile(file, signature_)) {
      if (isForAnother(text)) continue;
      ++count;
      try {
        if (!text.flaw.empty()) throw UsageError(text.origin + ": " + text.flaw);
        if (text.foreign && text.inputs.empty())
          throw UsageError(text.origin + ": its tensors are not those of the definition");
        add(text);
      } catch (const UsageError& error) {
        if (!text.foreign) throw;
        reasons.emplace_back(error.what());
      }
    }
    if (reasons.empty()) return;
    if (reasons.size() == count)
      throw UsageError(
          fmt::format("no case of {} fits {}; {}", file.name, signature_.definition.type, reasons.front()));
    plan_.remarks.push_back(fmt::format("{} of {} were left out, such as {}", reasons.size(),
                                        counted(count, "case"), reasons.front()));
  }

  void add(const CaseText& text) {
    const Statement& statement = subject_.statements.emplace_back(readStatement(text, signature_));
    if (!statement.hasShapes) return open_.push_back(&statement);
    const bool exact = statement.sketch.usedSizes() == 0;
    const Trial trial =
        exact ? subject_.tiler.tile(statement.sketch, kMostCaseBytes) : acceptedSizesFor(statement);
    const std::string origin = text.origin.empty() ? "" : text.origin + ": ";
    if (trial.concrete.tensors.empty() || trial.concrete.bytes(signature_) > kMostCaseBytes)
      throw UsageError(
          fmt::format("{}a case may have {} GiB, with whole numbers for its axes and rising ranges", origin,
                      kMostCaseBytes >> 30U));
    if (!trial.accepted() && trial.answer.tiled.workspaceBytes > Tiler::kMostWorkspaceBytes)
      throw UsageError(fmt::format("{}tiling asks for {} bytes of workspace, and a case may have {} GiB",
                                   origin, trial.answer.tiled.workspaceBytes,
                                   Tiler::kMostWorkspaceBytes >> 30U));
    if (!trial.accepted() && !trial.failed()) {
      throw UsageError(fmt::format("{}{} refuses {}: {}", origin, signature_.definition.type,
                                   subject_.shapesOf(trial.concrete), subject_.tiler.reason()));
    }
    if (!exact) return addFamily(maker_.familyOf(trial, statement, true));
    addFamily({.plain = trial,
               .statement = &statement,
               .stated = true,
               .scrutiny = {signature_.ports(), Scrutiny::Refused},
               .explored = false});
    plan_.exactCases.push_back(subject_.families.back().plain);
    if (subject_.request.sweep && trial.accepted()) addSeed(trial, statement);
  }

  // The first sizes may not suit the operator.
  Trial acceptedSizesFor(const Statement& statement) {
    for (const u32 row : statement.rows) {
      for (const i64 size : {0, 64, 256, 16, 1024, 8, 4, 2, 1}) {
        Sketch sketch = statement.sketch;
        setRow(sketch, row, statement, signature_);
        for (u32 place = 0; size != 0 && place < kListLength; ++place)
          sketch.sizes[place] = statement.limits[place].nearest(size);
        if (Trial trial = subject_.tiler.tile(sketch); trial.accepted()) return trial;
      }
    }
    return subject_.tiler.tile(statement.sketch);
  }

  void addSeed(const Trial& exact, const Statement& statement) {
    const Sketch sketch = generalised(exact.sketch);
    if (seeds_.size() == kMostSeeds || sketch.usedSizes() == 0 ||
        !seeds_.emplace(sketch.operands, sketch.attributes).second)
      return;
    Sketch plain = sketch;
    plain.sizes = Sketch().sizes;
    Trial trial = subject_.tiler.tile(plain);
    if (!trial.accepted()) trial = subject_.tiler.tile(sketch);
    if (!trial.accepted() || trial.concrete.hasEmptyTensor(signature_)) return;
    Family family = maker_.familyOf(trial, statement, false);
    family.extra = true;
    addFamily(std::move(family));
  }

  void addFamily(Family family) {
    family.plain.family = subject_.families.size();
    for (Trial& failed : subject_.families.emplace_back(std::move(family)).failingChoices) {
      failed.family = subject_.families.size() - 1;
      evidence_.addHostFault(failed, true);
    }
  }

  void tileWithoutOptionalInputs(const Family& family) {
    for (u32 port = 0; signature_.isInput(port); ++port) {
      if (signature_.port(port).presence != Presence::Optional || family.statement->statesShape[port])
        continue;
      Sketch sketch = family.plain.sketch;
      sketch.operands[port].forms.clear();
      Trial trial = subject_.tiler.tile(sketch);
      trial.family = family.plain.family;
      if (trial.failed()) evidence_.addHostFault(trial);
    }
  }

  void guess(const Statement& statement, Random& random, const std::function<bool()>& hasTime) {
    const Guesses guesses = guessSketches(statement, subject_.tiler, words_, random, hasTime);
    if (interrupted()) return;
    for (Family& family : maker_.familiesFor(guesses.accepted, statement)) {
      addFamily(std::move(family));
      tileWithoutOptionalInputs(subject_.families.back());
    }
    // With several inputs, such a failure more likely shows a wrong guess.
    const bool single = signature_.definition.inputs.size() == 1;
    for (const Trial& failed : guesses.failed) {
      addFamily({.plain = failed,
                 .statement = &statement,
                 .stated = true,
                 .scrutiny = {signature_.ports(), Scrutiny::Used},
                 .explored = false});
      evidence_.addHostFault(subject_.families.back().plain, !single || !guesses.accepted.empty());
    }
    if (!guesses.accepted.empty()) return;
    std::string example;
    if (!guesses.nearest.concrete.tensors.empty() && !subject_.tiler.tile(guesses.nearest.sketch).failed())
      example = fmt::format(", such as {} ({})", subject_.shapesOf(guesses.nearest.concrete),
                            subject_.tiler.reason());
    plan_.gaps.push_back(
        fmt::format("{} accepts none of the guesses at its inputs{}; state them with --input",
                    signature_.definition.type, example));
  }

  Subject& subject_;
  Evidence& evidence_;
  const Signature& signature_;
  const Words words_;
  FamilyMaker maker_;
  Plan plan_;
  std::vector<const Statement*> open_;  // whose shapes are to be guessed
  std::set<std::pair<std::vector<Operand>, Words>> seeds_;
};

}  // namespace

Plan planCases(Subject& subject, Evidence& evidence, Random& random, const std::function<bool()>& hasTime) {
  return Planner(subject, evidence).plan(random, hasTime);
}

}  // namespace npusan::op
