#include "tests/oracle/explorer.h"

#include <bitset>
#include <set>
#include <unordered_set>

#include "host_analyzer/footprint/families.h"

namespace npusan::oracle {
namespace {

using Steps = std::bitset<256>;

struct State {
  Steps started;
  Steps finished;
  bool operator==(const State&) const = default;
};

struct Hash {
  size_t operator()(const State& state) const {
    return std::hash<Steps>()(state.started) * 31 + std::hash<Steps>()(state.finished);
  }
};

// A wait takes a token from each of its sources, which give one whenever one of their steps finishes.
struct Tokens {
  std::vector<Steps> sources;
  Steps takers;
};

struct Step {
  u32 core;
  Pipe pipe;
  Record record;
  std::set<std::tuple<u32, Space, i64>> reads;  // core, space, byte
  std::set<std::tuple<u32, Space, i64>> writes;

  Steps startsAfterStart;     // the steps ahead in its queue
  Steps startsAfterFinish;    // what stalls issue before it, and what a barrier drains
  Steps finishesAfterFinish;  // the work that a set or signal vouches for
  Steps conflicts;
  std::optional<Tokens> tokens;

  template <class Family>
  const Family* as() const {
    return std::get_if<Family>(&record);
  }
  bool isAccess() const { return !reads.empty() || !writes.empty(); }
  bool unlocks() const { return as<BufferLock>() != nullptr && as<BufferLock>()->release; }
  bool signals() const { return as<SetFlag>() != nullptr || as<CrossCoreSignal>() != nullptr || unlocks(); }
  bool stallsIssue() const { return pipe == Pipe::ALL || (pipe == Pipe::S && !isAccess() && !signals()); }
};

Step stepOf(u32 core, const Instruction& instruction) {
  Step step{
      core,
      std::visit([&](const auto& record) { return pipeOf(record, instruction.pipe); }, instruction.record),
      instruction.record};
  Footprint footprint;
  describeAny(instruction.record, footprint);
  for (const Access& access : footprint.accesses) {
    const Operand& operand = footprint.operands[access.operand];
    const Space space = operand.start.space;
    access.region.forEachRun([&](Range run) {
      for (i64 byte = run.begin; byte < run.end; ++byte) {
        (operand.mode == Mode::Read ? step.reads : step.writes)
            .emplace(space == Space::GM ? 0 : core, space, byte);
      }
    });
  }
  return step;
}

bool writesInto(const Step& a, const Step& b) {
  return std::ranges::any_of(
      a.writes, [&b](const auto& byte) { return b.writes.contains(byte) || b.reads.contains(byte); });
}

class Explorer {
 public:
  explicit Explorer(const Program& program) : shape_(program.shape) {
    for (u32 core = 0; core < program.cores.size(); ++core) {
      for (const Instruction& instruction : program.cores[core]) {
        Step step = stepOf(core, instruction);
        const bool synchronises = step.signals() || step.as<WaitFlag>() || step.as<Barrier>() ||
                                  step.as<CrossCoreWait>() || step.as<BufferLock>();
        if (step.isAccess() || synchronises) steps_.push_back(std::move(step));
      }
    }
    for (size_t i = 0; i < steps_.size(); ++i) relate(i);
  }

  Outcome run() const {
    Outcome outcome;
    std::unordered_set<State, Hash> seen = {State{}};
    for (std::vector<State> open = {State{}}; !open.empty();) {
      const State state = open.back();
      open.pop_back();
      bool moved = false;
      for (size_t i = 0; i < steps_.size(); ++i) {
        const std::optional<State> next = advance(state, i);
        if (!next) continue;
        moved = true;
        const Steps underWay = next->started & ~next->finished;
        outcome.races |= underWay[i] && (underWay & steps_[i].conflicts).any();
        if (seen.insert(*next).second) open.push_back(*next);
      }
      outcome.hangs |= !moved && state.finished.count() < steps_.size();
    }
    outcome.states = seen.size();
    return outcome;
  }

 private:
  template <class Predicate>
  Steps stepsWhere(Predicate matches) const {
    Steps found;
    for (size_t i = 0; i < steps_.size(); ++i) found.set(i, matches(steps_[i]));
    return found;
  }

  void relate(size_t index) {
    Step& step = steps_[index];
    step.conflicts = stepsWhere([&](const Step& other) {
      return &other != &step && (writesInto(step, other) || writesInto(other, step));
    });
    for (size_t i = 0; i < index; ++i) {
      const Step& earlier = steps_[i];
      if (earlier.core != step.core) continue;
      const bool samePipe = earlier.pipe == step.pipe;
      // Scalar accesses queue behind each other, and a wait on S stalls issue without queueing behind them.
      step.startsAfterStart[i] = samePipe && !step.stallsIssue();
      step.startsAfterFinish[i] =
          earlier.stallsIssue() || step.pipe == Pipe::ALL ||
          (samePipe && earlier.isAccess() &&
           (step.as<Barrier>() || (step.pipe == Pipe::S && step.isAccess()) ||
            (step.pipe == Pipe::MTE1 && step.record.index() == earlier.record.index())));
      step.finishesAfterFinish[i] = samePipe && earlier.isAccess() && step.signals();
      const auto* lock = step.as<BufferLock>();
      if (lock == nullptr || !earlier.unlocks() || earlier.as<BufferLock>()->id != lock->id) continue;
      // The earlier unlocks hold up a lock that blocks, unless they are its own pipe's, or else its unlock.
      if (!lock->release && !lock->nonBlocking && !samePipe) step.startsAfterFinish.set(i);
      if (lock->release && lock->nonBlocking) step.finishesAfterFinish.set(i);
    }
    if (const auto* wait = step.as<WaitFlag>()) step.tokens = tokensOf(step.core, *wait);
    if (const auto* wait = step.as<CrossCoreWait>()) step.tokens = tokensOf(step.core, *wait);
  }

  Tokens tokensOf(u32 core, const WaitFlag& wait) const {
    const auto same = [&](const Step& step, const auto* flag) {
      return step.core == core && flag != nullptr && flag->from == wait.from && flag->to == wait.to &&
             flag->id == wait.id;
    };
    return {{stepsWhere([&](const Step& step) { return same(step, step.as<SetFlag>()); })},
            stepsWhere([&](const Step& step) { return same(step, step.as<WaitFlag>()); })};
  }

  bool reaches(u32 sender, CrossCoreMode mode, u32 receiver) const {
    const bool sameKind = shape_.kindOf(sender) == shape_.kindOf(receiver);
    if (mode == CrossCoreMode::AllOfKind) return sameKind;
    return shape_.blockOf(sender) == shape_.blockOf(receiver) &&
           sameKind == (mode == CrossCoreMode::VectorPair);
  }

  // A program uses each id in one mode. With no signal at all, the one source stays empty.
  Tokens tokensOf(u32 core, const CrossCoreWait& wait) const {
    Tokens tokens{{}, stepsWhere([&](const Step& step) {
                    return step.core == core && step.as<CrossCoreWait>() &&
                           step.as<CrossCoreWait>()->id == wait.id;
                  })};
    const auto signals = [&wait](const Step& step) {
      return step.as<CrossCoreSignal>() && step.as<CrossCoreSignal>()->id == wait.id;
    };
    const auto any = std::ranges::find_if(steps_, signals);
    for (u32 sender = 0; any != steps_.end() && sender < shape_.cores(); ++sender) {
      if (!reaches(sender, any->as<CrossCoreSignal>()->mode, core)) continue;
      tokens.sources.push_back(
          stepsWhere([&](const Step& step) { return step.core == sender && signals(step); }));
    }
    if (tokens.sources.empty()) tokens.sources.emplace_back();
    return tokens;
  }

  // Accesses and signals start and finish in two moves, waits and barriers in one.
  std::optional<State> advance(State state, size_t i) const {
    const Step& step = steps_[i];
    if (state.finished[i]) return std::nullopt;
    if (state.started[i]) {
      if ((step.finishesAfterFinish & ~state.finished).any()) return std::nullopt;
      state.finished.set(i);
      return state;
    }
    if ((step.startsAfterStart & ~state.started).any() || (step.startsAfterFinish & ~state.finished).any())
      return std::nullopt;
    if (step.tokens) {
      const size_t taken = (step.tokens->takers & state.finished).count();
      const auto hasOneMore = [&](const Steps& source) { return (source & state.finished).count() > taken; };
      if (!std::ranges::all_of(step.tokens->sources, hasOneMore)) return std::nullopt;
    }
    state.started.set(i);
    state.finished.set(i, !step.isAccess() && !step.signals());
    return state;
  }

  LaunchShape shape_;
  std::vector<Step> steps_;
};

}  // namespace

Outcome explore(const Program& program) { return Explorer(program).run(); }

}  // namespace npusan::oracle
