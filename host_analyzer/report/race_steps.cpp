#include "host_analyzer/report/race_steps.h"

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/order/wait_edges.h"
#include "host_analyzer/trace/walker.h"

namespace npusan {
namespace {

// Instructions kept on each side of an access, and of those, shown outside the pair.
constexpr u64 kReach = 10;
constexpr u64 kMargin = 3;

std::string operandsOf(const WalkedInstruction& instruction) {
  const auto flag = [](const auto& ends) {
    return fmt::format("{}→{} #{}", nameOf(ends.from), nameOf(ends.to), ends.id % kEventIds);
  };
  if (const auto* set = instruction.as<SetFlag>()) return flag(*set);
  if (const auto* wait = instruction.as<WaitFlag>()) return flag(*wait);
  if (const auto* hard = instruction.as<HardwareFlag>()) return hard->isVirtual ? "" : flag(*hard);
  if (const auto* lock = instruction.as<BufferLock>())
    return fmt::format("mutex #{}{}", lock->id, lock->nonBlocking ? ", not blocking" : "");
  if (const auto* signal = instruction.as<CrossCoreSignal>()) return fmt::format("#{}", signal->id);
  if (const auto* wait = instruction.as<CrossCoreWait>()) return fmt::format("#{}", wait->id);
  return "";
}

// Names an instruction of a launch by its core, and its position among those worth drawing there.
struct StepMark {
  u32 core;
  u32 position;

  WaitEdges::Mark packed() const { return std::bit_cast<WaitEdges::Mark>(*this); }
  static StepMark of(WaitEdges::Mark mark) { return std::bit_cast<StepMark>(mark); }
};

struct KeptStep {
  Step step;
  StepMark mark;
  WaitEdges::Senders releasers;
};

// The instructions of one core in one launch that lie near a wanted epoch.
struct CoreSteps {
  std::map<Epoch, std::optional<u64>> wanted;  // the position of each, once it has been seen
  std::map<u64, KeptStep> kept;                // by position
  Epoch epoch = 0;
  u32 positions = 0;
  u64 keepBefore = 0;

  StepMark add(const Actor& actor, Step step) {
    const StepMark mark{actor.core, positions++};
    const u64 position = mark.position;
    epoch = actor.epoch;
    kept.emplace(position, KeptStep{std::move(step), mark});
    if (const auto access = wanted.find(epoch); access != wanted.end()) {
      access->second = position;
      keepBefore = position + kReach + 1;
    }
    if (position >= keepBefore + kReach) kept.erase(position - kReach);
    return mark;
  }

  bool finished() const { return epoch >= wanted.rbegin()->first && positions >= keepBefore; }
};

using LaunchSteps = std::map<u32, CoreSteps>;
using WantedSteps = std::map<LaunchId, LaunchSteps>;

class LaunchStepReader : public LaunchReader {
 public:
  LaunchStepReader(LaunchSteps& cores, const LaunchShape& shape)
      : cores_(&cores),
        unfinished_(cores.size()),
        waits_(
            shape, [&cores](u32 core) { return cores.contains(core); },
            [&cores](const WaitEdges::Edge& edge) {
              const StepMark wait = StepMark::of(edge.wait);
              std::map<u64, KeptStep>& kept = cores.at(wait.core).kept;
              if (kept.contains(wait.position)) kept.at(wait.position).releasers = edge.senders;
            }) {}

  // A core that has all its steps may still have signals to send to the others.
  bool wants(const CoreRecords& chunk) override {
    if (unfinished_ == 0 || !cores_->contains(chunk.core)) return false;
    if (chunk.lost > 0) waits_.noteLostRecords();
    return true;
  }

  void on(const WalkedInstruction& instruction) override {
    const Actor& actor = instruction.actor;
    CoreSteps& core = cores_->at(actor.core);
    const bool worthDrawing = !instruction.isBookkeeping || instruction.as<QueueEvent>() != nullptr;
    if (!worthDrawing && !core.wanted.contains(actor.epoch)) return;
    const bool wasFinished = core.finished();
    const StepMark mark = core.add(actor, {instruction.launch.nameOfCore(actor.core), actor.pipe,
                                           instruction.name, operandsOf(instruction), actor.stack});
    waits_.add(instruction, mark.packed());
    if (!wasFinished && core.finished()) --unfinished_;
  }

 private:
  LaunchSteps* cores_;
  size_t unfinished_;
  WaitEdges waits_;
};

class ProcessStepReader : public ProcessReader {
 public:
  explicit ProcessStepReader(WantedSteps& wanted) : wanted_(&wanted) {}

  std::unique_ptr<LaunchReader> open(const WalkedLaunch& launch, const LaunchBegin& /*begin*/) override {
    const auto cores = wanted_->find(launch.id);
    return cores == wanted_->end() ? nullptr
                                   : std::make_unique<LaunchStepReader>(cores->second, launch.shape);
  }

 private:
  WantedSteps* wanted_;
};

struct ShownStep {
  LaunchId launch;
  const KeptStep* kept;
};

// A round of signals also holds the waiting core's own, which says less than another core's.
std::optional<size_t> releaserOf(const ShownStep& wait, const std::vector<ShownStep>& shown) {
  const WaitEdges::Senders& releasers = wait.kept->releasers;
  std::optional<size_t> releaser;
  for (size_t i = 0; releasers && i < shown.size(); ++i) {
    const StepMark mark = shown[i].kept->mark;
    if (shown[i].launch != wait.launch || std::ranges::count(*releasers, mark.packed()) == 0) continue;
    if (mark.core != wait.kept->mark.core || releasers->size() == 1) releaser = i;
  }
  return releaser;
}

// Each launch has its own aiv0, so where there are two the name says which.
std::string launchPrefix(LaunchId launch, LaunchId other) {
  if (launch.run != other.run) return fmt::format("dump {} launch {} ", launch.run, launch.number);
  return launch == other ? "" : fmt::format("launch {} ", launch.number);
}

// What follows the earlier access and what precedes the later one is where the missing edge belongs.
std::vector<Step> stepsOf(const Finding& race, const WantedSteps& wanted) {
  const std::array<Execution, 2> sides = {*race.sites[0].execution, *race.sites[1].execution};
  const bool oneCore = sides[0].launch == sides[1].launch && sides[0].core == sides[1].core;
  const size_t first = oneCore && sides[0].epoch < sides[1].epoch ? 0 : 1;
  std::vector<ShownStep> shown;
  std::vector<Step> steps;
  u64 next = 0;
  for (const size_t site : {first, 1 - first}) {
    const Execution& at = sides[site];
    const CoreSteps& core = wanted.at(at.launch).at(at.core);
    const std::optional<u64> access = core.wanted.at(at.epoch);
    if (!access) return {};
    const bool earlier = site == first;
    const bool continues = oneCore && !earlier;
    const u64 from = *access - std::min(*access, earlier ? kMargin : kReach);
    // The later access may have cut the earlier one's reach short.
    for (; continues && next > *access + kMargin + 1; --next) shown.pop_back(), steps.pop_back();
    for (auto kept = core.kept.lower_bound(continues ? std::max(from, next) : from);
         kept != core.kept.end() && kept->first <= *access + (earlier ? kReach : kMargin); ++kept) {
      shown.push_back({at.launch, &kept->second});
      Step& step = steps.emplace_back(kept->second.step);
      step.core.insert(0, launchPrefix(at.launch, sides[1 - site].launch));
      if (continues) step.skipped = kept->first - next;
      next = kept->first + 1;
    }
    steps[std::ranges::find(shown, &core.kept.at(*access), &ShownStep::kept) - shown.begin()].site = site;
  }
  for (size_t i = 0; i < shown.size(); ++i) steps[i].releasedBy = releaserOf(shown[i], shown);
  return steps;
}

bool isDrawable(const Finding& finding) {
  return finding.kind == Kind::Race && finding.sites.size() == 2 && finding.sites[0].execution &&
         finding.sites[1].execution;
}

}  // namespace

void addSurroundings(const std::vector<std::string>& dumps, Verdict& verdict) {
  std::vector<Finding*> races;
  for (std::deque<Finding>* findings : {&verdict.findings, &verdict.baselined, &verdict.suppressed}) {
    for (Finding& finding : *findings) {
      if (isDrawable(finding)) races.push_back(&finding);
    }
  }
  WantedSteps wanted;
  std::set<u32> runs;
  for (const Finding* race : races) {
    for (const FindingSite& site : race->sites) {
      wanted[site.execution->launch][site.execution->core].wanted[site.execution->epoch];
      runs.insert(site.execution->launch.run);
    }
  }
  for (const u32 run : runs) {
    if (!isRegularFile(dumps[run])) continue;
    walkDump(dumps[run], verdict.stacks, run,
             [&wanted](WalkedProcess& /*process*/) { return std::make_unique<ProcessStepReader>(wanted); });
  }
  for (Finding* race : races) race->steps = stepsOf(*race, wanted);
}

}  // namespace npusan
