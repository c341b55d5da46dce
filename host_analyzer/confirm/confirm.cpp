#include "host_analyzer/confirm/confirm.h"

#include <cstring>

#include "host_analyzer/base/words.h"
#include "host_analyzer/confirm/run_outputs.h"

namespace npusan {
namespace {

using ScheduleKind = ScheduleName::Kind;

constexpr u64 kSeedsTried = 8;

bool insideOneLaunch(const Finding& race) {
  const auto inFirstLaunch = [&race](const FindingSite& site) {
    return site.execution && site.execution->launch == race.sites.front().execution->launch;
  };
  return race.sites.size() >= 2 && std::ranges::all_of(race.sites, inFirstLaunch);
}

bool explains(const Finding& race, const Change& change) {
  if (insideOneLaunch(race)) return change.beginsHere && change.operation.what == race.kernel;
  const auto isRacedOn = [&race](const FindingBuffer& buffer) {
    return buffer.allocatedAt == race.buffer->allocatedAt;
  };
  // Pinned host memory has no checksums of its own.
  const bool inGm = race.buffer && race.space == Space::GM;
  return !inGm || isRacedOn(change.result) || std::ranges::any_of(change.inputs, isRacedOn);
}

class Confirmer {
 public:
  Confirmer(Verdict& verdict, const Rerun& rerun)
      : verdict_(&verdict), rerun_(&rerun), eager_(verdict.stacks) {}

  void confirm(const std::vector<Finding*>& races) {
    if (!run({}, eager_)) return giveUp();
    std::vector<std::pair<Finding*, const Change*>> shown;
    for (Finding* race : races) {
      const Change* change = aimAt(*race);
      if (change != nullptr) shown.emplace_back(race, change);
    }
    // Being last, this run also leaves the program's files as an eager run makes them.
    RunOutputs again(verdict_->stacks);
    if (!run({}, again)) giveUp();
    const std::vector<Change> noise = again.changesFrom(eager_);
    for (const auto& [race, change] : shown) {
      if (std::ranges::count(noise, change->operation, &Change::operation) == 0) continue;
      race->confirmation = {.message = fmt::format("the results of {} differ even between two eager runs, so "
                                                   "the program needs fixed inputs",
                                                   change->operation.what),
                            .tried = race->confirmation->tried};
    }
  }

 private:
  struct Trial {
    bool finished;
    int fatalSignal;
    std::vector<Change> changes;
  };

  bool run(const ScheduleName& schedule, RunOutputs& outputs) {
    if (interrupted_) return false;
    const RerunEnd end = (*rerun_)(schedule, [&outputs](const Chunk& chunk) { outputs.consume(chunk); });
    interrupted_ = end == RerunEnd::Interrupted;
    return end == RerunEnd::Finished;
  }

  void giveUp() {
    verdict_->warnings.emplace_back(interrupted_
                                        ? "--confirm was interrupted"
                                        : "--confirm stopped, because an eager rerun did not end in time");
  }

  const Trial& trial(const ScheduleName& schedule) {
    const auto [entry, added] = trials_.try_emplace(schedule.text());
    if (!added) return entry->second;
    RunOutputs outputs(verdict_->stacks);
    const bool finished = run(schedule, outputs);
    return entry->second = {finished, outputs.fatalSignal(), outputs.changesFrom(eager_)};
  }

  // Null unless a buffer changes.
  const Change* aimAt(Finding& race) {
    if (!race.kernel.empty() && !eager_.ran(race.kernel)) {
      race.confirmation = {
          .message = fmt::format("the program did not launch {} when it was run again", race.kernel)};
      return nullptr;
    }
    Confirmation confirmation;
    const Change* shown = nullptr;
    std::string unfinished;
    for (const ScheduleName& schedule : schedulesFor(race)) {
      const Trial& outcome = trial(schedule);
      if (interrupted_) return nullptr;
      confirmation.tried.push_back(schedule.text());
      const auto change =
          std::ranges::find_if(outcome.changes, [&](const Change& one) { return explains(race, one); });
      std::string effect;
      if (change != outcome.changes.end()) {
        shown = &*change;
        confirmation.buffer = change->result;
        effect = describe(*change);
      } else if (!outcome.finished) {
        unfinished = fmt::format(", but the program did not end in time under {}", schedule.text());
      } else if (outcome.fatalSignal != 0 && eager_.fatalSignal() == 0) {
        effect = fmt::format("the program crashes ({})", strsignal(outcome.fatalSignal));
      }
      if (effect.empty()) continue;
      confirmation.option = "--schedule " + schedule.text();
      confirmation.message = fmt::format("with `{}`, {}", confirmation.option, effect);
      break;
    }
    if (!confirmation.changed())
      confirmation.message = fmt::format("no output changed under {}{}",
                                         counted(confirmation.tried.size(), "other schedule"), unfinished);
    race.confirmation = std::move(confirmation);
    return shown;
  }

  std::string describe(const Change& change) const {
    const FindingBuffer& buffer = change.result;
    std::string text = fmt::format(
        "{} {} {}", change.operation.what,
        change.download ? "gives the host other values from" : "writes other values to", buffer.description);
    if (buffer.allocatedAt == kNoStack) return text;
    return text + ", allocated at " +
           lineOf(verdict_->stacks.partingFrame(buffer.allocatedAt, change.operation.stack));
  }

  // Each side in turn is made late, at the line where the two part. Broader schedules stir up every race
  // of a kernel, so they say nothing about one among several.
  std::vector<ScheduleName> schedulesFor(const Finding& race) const {
    const Stacks& stacks = verdict_->stacks;
    std::vector<ScheduleName> schedules;
    const auto addLine = [&schedules](const Frame& frame) {
      const ScheduleName aimed{ScheduleKind::LateLine, frame.line,
                               std::string(frame.file.substr(frame.file.rfind('/') + 1))};
      if (!aimed.file.empty() && std::ranges::count(schedules, aimed.text(), &ScheduleName::text) == 0)
        schedules.push_back(aimed);
    };
    if (insideOneLaunch(race)) {
      const StackId later = race.sites[0].stack;
      const StackId earlier = race.sites[1].stack;
      addLine(stacks.partingFrame(earlier, later));
      addLine(stacks.partingFrame(later, earlier));
      if (racesInside(race.kernel) > 1) return schedules;
      // The model does not see the lines that lead to a call which was not inlined.
      for (const StackId side : {earlier, later}) addLine(stacks.top(stacks.userPart(side)));
    }
    schedules.insert(schedules.begin(), {ScheduleKind::Late});
    for (u64 seed = 1; seed <= kSeedsTried; ++seed) schedules.push_back({ScheduleKind::Seed, seed});
    return schedules;
  }

  size_t racesInside(const std::string& kernel) const {
    size_t races = 0;
    for (const auto* findings : {&verdict_->findings, &verdict_->suppressed, &verdict_->baselined}) {
      races += std::ranges::count_if(*findings, [&kernel](const Finding& finding) {
        return finding.kind == Kind::Race && finding.kernel == kernel && insideOneLaunch(finding);
      });
    }
    return races;
  }

  Verdict* verdict_;
  const Rerun* rerun_;
  RunOutputs eager_;
  std::map<std::string, Trial> trials_;  // by schedule
  bool interrupted_ = false;
};

}  // namespace

void confirmRaces(Verdict& verdict, const Rerun& rerun) {
  std::vector<Finding*> races;
  for (Finding& finding : verdict.findings) {
    if (finding.kind == Kind::Race) races.push_back(&finding);
  }
  if (!races.empty()) Confirmer(verdict, rerun).confirm(races);
}

}  // namespace npusan
