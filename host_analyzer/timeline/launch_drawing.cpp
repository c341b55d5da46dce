#include "host_analyzer/timeline/launch_drawing.h"

#include "host_analyzer/base/words.h"
#include "host_analyzer/listing/accesses.h"

namespace npusan::timeline {
namespace {

constexpr u32 kScalarQueue = queueOf(Pipe::S);
// Work on a pipe is drawn wider than a synchronisation or a scalar access.
constexpr Ticks kWorkTicks = 4;
// A round with more senders gets an arrow from the last of them only.
constexpr size_t kMaxArrowsToAWait = 2;

void addOperands(Args& args, const WalkedInstruction& instruction) {
  const auto addFlag = [&args](const auto& flag) {
    args.add("from", nameOf(flag.from)).add("to", nameOf(flag.to)).add("id", flag.id);
  };
  if (const auto* set = instruction.as<SetFlag>()) addFlag(*set);
  if (const auto* wait = instruction.as<WaitFlag>()) addFlag(*wait);
  if (const auto* flag = instruction.as<HardwareFlag>(); flag != nullptr && !flag->isVirtual) addFlag(*flag);
  if (const auto* barrier = instruction.as<Barrier>()) args.add("pipe", nameOf(barrier->pipe));
  if (const auto* lock = instruction.as<BufferLock>())
    args.add("id", lock->id).add("blocks", lock->nonBlocking ? "no" : "yes");
  if (const auto* signal = instruction.as<CrossCoreSignal>())
    args.add("mode", nameOf(signal->mode)).add("id", signal->id);
  if (const auto* wait = instruction.as<CrossCoreWait>()) args.add("id", wait->id);
  if (const auto* sync = instruction.as<SoftSync>()) args.add("kind", nameOf(sync->kind));
  if (const auto* mark = instruction.as<MessageMark>())
    args.addHex("address", mark->address).add("id", mark->id);
}

Label labelOf(const WalkedInstruction& instruction) {
  Label label{instruction.name, instruction.synchronises ? "sync" : "instruction", instruction.actor.stack};
  const ListedAccesses accesses(instruction);
  for (const Mode side : {Mode::Read, Mode::Write}) {
    const std::string regions = accesses.text(side);
    if (regions.empty()) continue;
    label.args.add(verbOf(side),
                   regions.size() <= kMaxNameBytes ? regions : regions.substr(0, kMaxNameBytes) + "...");
  }
  if (instruction.synchronises) addOperands(label.args, instruction);
  return label;
}

}  // namespace

LaunchDrawing::LaunchDrawing(Canvas& canvas, const WalkedLaunch& launch, std::string_view kernel, Frame frame)
    : canvas_(&canvas),
      launch_(&launch),
      frame_(std::move(frame)),
      chosen_(canvas.selection.takesPartOf(kernel, launch.id.number, launch.shape.blocks)),
      waits_(
          launch.shape, [this](u32 core) { return shows(core); },
          [this](const WaitEdges::Edge& edge) { edges_.push_back(edge); }) {
  if (chosen_) ++canvas.launchesChosen;
}

bool LaunchDrawing::wants(const CoreRecords& chunk) {
  if (!chosen_ || !shows(chunk.core)) return false;
  if (chunk.lost > 0) waits_.noteLostRecords();
  return true;
}

void LaunchDrawing::on(const WalkedInstruction& instruction) {
  const Actor& actor = instruction.actor;
  SliceId* const marked = canvas_->markers.placeOf(launch_->id, actor.core, actor.epoch);
  if (marked == nullptr && instruction.isBookkeeping) return;
  if (canvas_->instructionsAllowed == 0) {
    ++leftOut_;
    return;
  }
  --canvas_->instructionsAllowed;

  const Ticks length = instruction.synchronises || actor.queue() == kScalarQueue ? 1 : kWorkTicks;
  const StepId step = place(actor.core, actor.queue(), length, labelOf(instruction));
  if (marked != nullptr) *marked = slices_[step];
  waits_.add(instruction, step);
  if (const auto* barrier = instruction.as<Barrier>(); barrier != nullptr && barrier->pipe == Pipe::ALL)
    drain(actor.core, step);
  if (const auto* lock = instruction.as<BufferLock>(); lock != nullptr && !lock->nonBlocking)
    noteLock(actor, *lock, step);
  if (instruction.as<SoftSync>() != nullptr) {
    const bool enters = waits_.insideSoftSync(actor.core);
    canvas_->trace.label(slices_[step]).args.add("phase", enters ? "enter" : "leave");
    if (enters) drain(actor.core, step);
  }
}

// Issue takes no time, so an instruction waits only for its own pipe and for the scalar unit.
StepId LaunchDrawing::place(u32 core, u32 queue, Ticks length, Label label) {
  Core& state = cores_[core];
  const StepId step = steps_.add(length, state.last[queue]);
  if (queue != kScalarQueue) steps_.order(state.last[kScalarQueue], step);
  state.last[queue] = step;
  ++state.placed[queue];
  if (!state.tracks[queue]) state.tracks[queue] = trackOf(core, queue, nameOf(pipeOfQueue(queue)));
  slices_.push_back(canvas_->trace.add(*state.tracks[queue], frame_.step, std::move(label)));
  return step;
}

TrackId LaunchDrawing::trackOf(u32 core, u32 row, std::string_view name) const {
  const LaunchShape& shape = launch_->shape;
  const CoreKind kind = shape.kindOf(core);
  const u32 number = shape.blockOf(core) * shape.perBlock(kind) + shape.subBlockOf(core);
  return canvas_->trace.track(frame_.group, {{kind == CoreKind::Cube ? 0U : 1U, number, row},
                                             fmt::format("{} {}", launch_->nameOfCore(core), name)});
}

// Each mutex has a track below the pipes, which shows the pipe that holds it. An empty pair holds nothing up.
void LaunchDrawing::noteLock(const Actor& actor, const BufferLock& lock, StepId step) {
  Core& core = cores_[actor.core];
  if (!lock.release) {
    core.held[lock.id] = {actor, step, core.placed[actor.queue()]};
    return;
  }
  const auto held = core.held.extract(lock.id);
  if (!held || held.mapped().locker.pipe != actor.pipe ||
      held.mapped().placed + 1 == core.placed[actor.queue()])
    return;
  const TrackId track = trackOf(actor.core, kQueues + lock.id, fmt::format("mutex {}", lock.id));
  const Label label{nameOf(actor.pipe), "mutex", held.mapped().locker.stack};
  sections_.push_back({canvas_->trace.add(track, frame_.step, label), held.mapped().step, step});
}

void LaunchDrawing::drain(u32 core, StepId step) {
  for (const StepId last : cores_[core].last) {
    if (last != step) steps_.order(last, step);
  }
}

// The senders of a round meet in one step, so that its edges do not grow with the square of its cores.
void LaunchDrawing::orderWaits() {
  std::map<WaitEdges::Senders, StepId> rounds;
  for (const WaitEdges::Edge& edge : edges_) {
    StepId complete = edge.senders->front();
    if (edge.senders->size() > 1) {
      const auto [round, added] = rounds.try_emplace(edge.senders);
      if (added) {
        round->second = steps_.add(0);
        for (const StepId sender : *edge.senders) steps_.order(sender, round->second);
      }
      complete = round->second;
    }
    steps_.order(complete, edge.wait);
  }
}

void LaunchDrawing::addArrows() {
  std::map<WaitEdges::Senders, StepId> lastSenders;
  for (const WaitEdges::Edge& edge : edges_) {
    const auto addArrow = [&](StepId sender) {
      canvas_->trace.addArrow(slices_[sender], slices_[edge.wait], edge.kind);
    };
    if (edge.senders->size() <= kMaxArrowsToAWait) {
      std::ranges::for_each(*edge.senders, addArrow);
      continue;
    }
    const auto [last, added] = lastSenders.try_emplace(edge.senders);
    if (added)
      last->second = std::ranges::max(*edge.senders, {}, [this](StepId step) { return steps_.end(step); });
    addArrow(last->second);
  }
}

void LaunchDrawing::finish(const LaunchEnd* end) {
  Trace& trace = canvas_->trace;
  orderWaits();
  trace.steps().resize(frame_.step, std::max(steps_.solve(), kWorkTicks));
  for (StepId step = 0; step < slices_.size(); ++step)
    trace.confine(slices_[step], steps_.start(step), steps_.end(step) - steps_.start(step));
  for (const auto& [slice, lock, unlock] : sections_)
    trace.confine(slice, steps_.start(lock), steps_.end(unlock) - steps_.start(lock));
  addArrows();
  if (end != nullptr && end->abandoned) trace.label(frame_.slice).args.add("abandoned", "yes");
  if (leftOut_ > 0) trace.label(frame_.slice).args.add("instructions left out", leftOut_);
  canvas_->instructionsLeftOut += leftOut_;
}

}  // namespace npusan::timeline
