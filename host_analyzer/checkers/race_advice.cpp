#include "host_analyzer/checkers/race_advice.h"

#include <fmt/ranges.h>

#include "recorder/chip/legal_flags.h"

namespace npusan {
namespace {

// Id 6 is reserved and 7 belongs to auto-sync.
constexpr int kUserEventIds = 6;

}  // namespace

void RaceAdvice::advise(Finding* finding, const Actor& actor, Mode mode, const Series& earlier,
                        CoreClocks& clocks) {
  const Stacks& stacks = scene_->verdict.stacks;
  Remedies& remedies =
      remedies_[std::minmax({stacks.userPart(actor.stack), stacks.userPart(earlier.actor.stack)})];
  if (finding != nullptr) {
    remedies.finding = finding;
    finding->assumption = assumptionOf(*finding, actor, earlier);
    if (mode == Mode::Atomic && earlier.mode == Mode::Atomic) {
      finding->severity = Severity::warning;
      finding->assumption =
          "atomic updates of different type or operation give a result that depends on their order";
    }
  }
  if (actor.core == earlier.actor.core) {
    const auto [first, second] = std::ranges::minmax(earlier.actor, actor, {}, &Actor::epoch);
    remedies.insideCore.try_emplace(stacks.userPart(second.stack), first, second);
  } else if (remedies.betweenCores.empty()) {
    remedies.betweenCores = fixBetweenCores(actor, earlier, clocks);
  }
}

void RaceAdvice::finish() {
  for (const auto& [sides, remedies] : std::exchange(remedies_, {})) {
    if (remedies.finding == nullptr) continue;
    std::vector<std::string> steps;
    steps.reserve(remedies.insideCore.size() + 1);
    for (const auto& [place, edge] : remedies.insideCore)
      steps.push_back(fixInsideCore(edge.first, edge.second));
    if (!remedies.betweenCores.empty()) steps.push_back(remedies.betweenCores);
    remedies.finding->fix = fmt::format("{}", fmt::join(steps, "; also, "));
  }
}

std::string RaceAdvice::fixInsideCore(const Actor& first, const Actor& second) const {
  const Stacks& stacks = scene_->verdict.stacks;
  const std::string_view from = nameOf(first.pipe);
  const std::string_view to = nameOf(second.pipe);
  // The Ascend C library, unless its C API or the bare intrinsic issued the access.
  const bool library = second.traits.tensorApi ||
                       (stacks.top(second.stack).library && first.traits.tensorApi) ||
                       stacks.top(second.stack).function == "SetValue";
  const int id = std::countr_one(usedIds_[first.queue()][second.queue()]);
  std::string code;
  if (first.pipe == second.pipe || id >= kUserEventIds ||
      !isLegalFlag(scene_->soc.chip, scene_->shape.kindOf(first.core), first.pipe, second.pipe)) {
    const std::string_view pipe = first.pipe == second.pipe ? from : "ALL";
    code = library ? fmt::format("AscendC::PipeBarrier<PIPE_{}>();", pipe)
                   : fmt::format("pipe_barrier(PIPE_{});", pipe);
  } else if (library) {
    code = fmt::format("AscendC::SetFlag<{0}>(EVENT_ID{1}); AscendC::WaitFlag<{0}>(EVENT_ID{1});",
                       fmt::format("AscendC::HardEvent::{}_{}", from, to), id);
  } else {
    code = fmt::format("set_flag({0}); wait_flag({0});",
                       fmt::format("PIPE_{}, PIPE_{}, EVENT_ID{}", from, to, id));
  }
  return fmt::format("insert `{}` before {}", code, lineOf(stacks.partingFrame(second.stack, first.stack)));
}

std::string RaceAdvice::fixBetweenCores(const Actor& actor, const Series& earlier, CoreClocks& clocks) const {
  const Actor& other = earlier.actor;
  const std::string sender = scene_->nameOfCore(other.core);
  const std::string receiver = scene_->nameOfCore(actor.core);
  const std::string_view pipe = nameOf(other.pipe);
  const Epoch last = earlier.epochOf(earlier.count - 1);
  for (u32 queue = 0; queue < kQueues; ++queue) {
    if (!clocks.known(queue).knows({other.core, other.queue(), last})) continue;
    return fmt::format("{} waits for {} on pipe {} only, which does not hold back {}: wait on PIPE_{}",
                       receiver, sender, nameOf(pipeOfQueue(queue)), nameOf(actor.pipe), nameOf(actor.pipe));
  }
  const CoreEpochs& heard = clocks.known(actor.queue()).of(other.core);
  const auto* latest = std::max_element(heard.begin(), heard.begin() + kQueues);
  if (*latest > last) {
    const std::string_view covered = nameOf(pipeOfQueue(latest - heard.begin()));
    const std::string remedy = other.pipe == Pipe::S || covered == "S"
                                   ? "put a PIPE_ALL barrier before the signal"
                                   : fmt::format("signal on PIPE_{}", pipe);
    return fmt::format("the signal from {} covers pipe {} only, and its access is on {}: {}", sender, covered,
                       pipe, remedy);
  }
  if (*latest > 0) {
    return fmt::format(
        "the last signal from {} that {} waits for does not come after this access on {}: signal after it, "
        "and wait before {}",
        sender, receiver, pipe, lineOf(scene_->userFrameOf(actor)));
  }
  const bool bothWrite = earlier.mode != Mode::Read;
  return fmt::format("no signal from {} reaches {}: synchronise them, or give each core bytes of its own{}",
                     sender, receiver,
                     bothWrite && other.stack == actor.stack ? ", or accumulate in atomic mode" : "");
}

std::string RaceAdvice::assumptionOf(const Finding& finding, const Actor& actor,
                                     const Series& earlier) const {
  const Actor& other = earlier.actor;
  if (other.pipe == Pipe::S) {
    const auto barrier = lastDataBarrier_.find(other.core);
    if (barrier != lastDataBarrier_.end() && barrier->second > other.epoch)
      return "dsb does not stand in for a flag from S";
    if (earlier.mode == Mode::Read && other.core == actor.core) {
      return "a scalar load can be overtaken even after its value has been used";
    }
  }
  if (other.core != actor.core) return "";
  if (actor.pipe == Pipe::MTE2 && other.pipe == Pipe::MTE2 && finding.space == Space::L1) {
    return "two MTE2 writes to L1 can finish out of order";
  }
  if (actor.pipe == Pipe::M && other.pipe == Pipe::M) {
    return "a mad orders the next accumulation only if (m/16)*(n/16), rounded down, is at least 10";
  }
  return sawVirtualFlag_ ? "hset_flag and hwait_flag with v=1 order nothing" : "";
}

}  // namespace npusan
