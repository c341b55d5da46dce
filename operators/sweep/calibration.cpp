#include "operators/sweep/calibration.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include "operators/base/interruption.h"

namespace npusan::op {
namespace {

// Some kernels need enough for every core.
constexpr i64 kLargerPlainFactor = 16;
constexpr u64 kMostPlainElements = u64{1} << 19U;

bool isSignOfWrongGuess(const Sighting& sighting) {
  return sighting.overrunsGm() ||
         (sighting.isError && (sighting.kind == "trap" || sighting.kind == "deadlock"));
}

// It stays inside its tensors, but does not fill them, or miscounts inside the core.
bool isSignOfMisfit(const Sighting& sighting) {
  if (sighting.inGm) return sighting.kind == "uninitialized-read";
  return sighting.isError &&
         llvm::is_contained({"out-of-bounds", "misaligned", "invalid-operand"}, sighting.kind);
}

// Lower is better: whether it leaves its tensors, and how many it reads past into padding or does not fill.
using Score = std::pair<bool, size_t>;

Score scoreOf(const TrialRun& run, const Signature& signature) {
  std::set<u32> misfits;
  for (const Sighting& sighting : run.sightings) {
    if (sighting.port &&
        sighting.kind == (signature.isInput(*sighting.port) ? "out-of-bounds" : "uninitialized-read"))
      misfits.insert(*sighting.port);
  }
  return {run.stopped || llvm::any_of(run.sightings, isSignOfWrongGuess), misfits.size()};
}

class Calibration {
 public:
  Calibration(Subject& subject, Evidence& evidence, std::map<u32, Batch> batches)
      : subject_(subject), evidence_(evidence), batches_(std::move(batches)) {}

  Words judge() {
    std::map<std::vector<bool>, std::vector<u32>> groups;
    for (const auto& [family, batch] : batches_) {
      if (!batch.runs.empty()) groups[presenceOf(subject_.families[family].plain.sketch)].push_back(family);
    }
    for (const auto& [presence, group] : groups) choose(group);
    Words gaps;
    const bool anyTrusted = isAnyTrusted([](const Trial& /*plain*/) { return true; });
    for (const auto& [place, family] : llvm::enumerate(subject_.families)) {
      if (family.stated) continue;
      family.discarded = !kept_.contains(place) || (isSuspect(bestPlainRun(place)) && hasStandIn(family));
      family.explored = !family.discarded && !isSuspect(bestPlainRun(place));
      if (family.discarded) continue;
      adopt(place);
      llvm::append_range(gaps, batches_[place].gaps);
      if (anyTrusted && !family.explored && !isKeyTrusted(family.plain.key()))
        gaps.push_back(failureOf(place, fmt::format(" for tiling key {}", family.plain.key())));
    }
    if (!anyTrusted && !kept_.empty()) gaps.push_back(failureOf(*kept_.begin(), ""));
    return gaps;
  }

 private:
  std::string failureOf(u32 family, std::string_view scope) const {
    return fmt::format(
        "the kernel of {} fails on every guess at its inputs{}, such as {}; state them with --input",
        subject_.signature.definition.type, scope, subject_.shapesOf(bestPlainRun(family).trial.concrete));
  }

  bool isAnyTrusted(llvm::function_ref<bool(const Trial&)> fits) const {
    return llvm::any_of(kept_, [&](u32 family) {
      return !isSuspect(bestPlainRun(family)) && fits(subject_.families[family].plain);
    });
  }

  bool isKeyTrusted(u64 key) const {
    return isAnyTrusted([key](const Trial& plain) { return plain.key() == key; });
  }

  // One that does not fail runs the same code.
  bool hasStandIn(const Family& family) const {
    return isAnyTrusted([&family](const Trial& plain) {
      return plain.key() == family.plain.key() && presenceOf(plain.sketch) == presenceOf(family.plain.sketch);
    });
  }

  bool isPlain(const TrialRun& run) const {
    return run.trial.sketch.attributes == subject_.families[run.trial.family].plain.sketch.attributes;
  }

  // A family's plain case may not come to a launch, though one with another attribute does.
  std::pair<bool, Score> standingOf(const TrialRun& run) const {
    return {!isPlain(run), scoreOf(run, subject_.signature)};
  }

  const TrialRun& bestPlainRun(u32 family) const {
    return *std::ranges::min_element(batches_.at(family).runs, {},
                                     std::bind_front(&Calibration::standingOf, this));
  }

  // It has failed, and a wrong guess could explain all of that. An access to no tensor is one to an absent
  // input, and does not vouch for the shapes of the others.
  bool isSuspect(const TrialRun& run) const {
    const auto isExplained = [&](const Sighting& sighting) {
      return mayComeFromGuess(run.trial, sighting, subject_);
    };
    const auto signs = llvm::make_filter_range(run.sightings, isSignOfWrongGuess);
    const bool anyExplained = llvm::any_of(signs, isExplained);
    return scoreOf(run, subject_.signature).first && llvm::all_of(signs, [&](const Sighting& sighting) {
             return isExplained(sighting) || (anyExplained && sighting.overrunsGm() && !sighting.port);
           });
  }

  // Of those with the same inputs: the first of each rank that does as well as any, and one for each other
  // key.
  void choose(const std::vector<u32>& group) {
    const auto score = [this](u32 family) { return standingOf(bestPlainRun(family)); };
    const auto best = std::ranges::min(llvm::map_to_vector(group, score));
    std::set<size_t> ranks;
    std::set<u64> keys;
    for (const u32 place : group) {
      const Family& family = subject_.families[place];
      const size_t rank = family.plain.concrete.tensors[subject_.signature.mainInput()][0].size();
      if (score(place) != best || (best.second.first && !ranks.empty()) ||
          !(ranks.insert(rank).second || family.extra))
        continue;
      kept_.insert(place);
      keys.insert(family.plain.key());
    }
    for (const u32 place : group) {
      const Family& family = subject_.families[place];
      const bool hasRivalOfRank =
          ranks.contains(family.plain.concrete.tensors[subject_.signature.mainInput()][0].size());
      if ((family.extra || !hasRivalOfRank) && keys.insert(family.plain.key()).second) kept_.insert(place);
    }
  }

  void adopt(u32 place) {
    Family& family = subject_.families[place];
    const TrialRun& plain = bestPlainRun(place);
    family.misfits = 0;
    for (const Sighting& sighting : plain.sightings)
      family.misfits |= isSignOfMisfit(sighting) ? effectOf(&sighting) : 0;
    for (const TrialRun& run : batches_[place].runs) {
      const bool suspect = !family.explored || (!isPlain(run) && isSuspect(run));
      evidence_.add(run, suspect);
      for (const auto& [attribute, value] : llvm::enumerate(run.trial.sketch.attributes)) {
        if (suspect && value != family.plain.sketch.attributes[attribute])
          family.droppedChoices.emplace_back(attribute, value);
      }
    }
  }

  Subject& subject_;
  Evidence& evidence_;
  std::map<u32, Batch> batches_;  // by family
  std::set<u32> kept_;
};

}  // namespace

std::vector<Trial> calibrationCases(Subject& subject) {
  std::vector<Trial> cases;
  for (const auto& [place, family] : llvm::enumerate(subject.families)) {
    if (family.stated || !family.explored) continue;
    std::vector<Sketch> sketches = {family.plain.sketch, family.plain.sketch};
    sketches[1].sizes[0] *= kLargerPlainFactor;
    for (const auto& [attribute, choices] : llvm::enumerate(family.attributeChoices)) {
      for (const std::string& choice : choices)
        sketches.emplace_back(family.plain.sketch).attributes[attribute] = choice;
    }
    for (const Sketch& sketch : sketches) {
      Trial trial = subject.tiler.tile(sketch);
      trial.family = place;
      const bool isFirst = &sketch == &sketches.front();
      if (trial.accepted() && (isFirst || trial.concrete.elements() <= kMostPlainElements))
        cases.push_back(std::move(trial));
    }
  }
  return cases;
}

Words calibrate(const std::vector<Trial>& cases, Subject& subject, Runs& runs, Evidence& evidence,
                double seconds) {
  std::map<u32, std::vector<Trial>> byFamily;
  for (const Trial& trial : cases) {
    if (subject.kernelOf(trial) != nullptr && !cannotLaunch(trial, subject))
      byFamily[trial.family].push_back(trial);
  }
  std::map<u32, Batch> batches;
  for (auto& [family, trials] : byFamily)
    runs.start(std::move(trials), seconds,
               [&batches, family](Batch batch) { batches[family] = std::move(batch); });
  subject.workshop.jobs.awaitAll();
  return batches.empty() && !interrupted() ? Words()
                                           : Calibration(subject, evidence, std::move(batches)).judge();
}

}  // namespace npusan::op
