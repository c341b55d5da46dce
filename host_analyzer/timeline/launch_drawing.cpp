#include "host_analyzer/timeline/launch_drawing.h"

#include "host_analyzer/base/words.h"

namespace npusan::timeline {
namespace {

constexpr u32 kScalarQueue = queueOf(Pipe::S);
// Work on a pipe is drawn wider than a synchronisation or a scalar access.
constexpr Ticks kWorkTicks = 4;
// A round with more senders gets an arrow from the last of them only.
constexpr size_t kMaxArrowsToAWait = 2;

constexpr std::string_view kWithinCore = "flag";
constexpr std::string_view kBetweenCores = "cross-core";

template <class... Families>
bool isOneOf(const Record& record, TypeList<Families...> /*unused*/) {
  return (std::holds_alternative<Families>(record) || ...);
}

// These say something about the program, and keep no pipe busy.
bool isBookkeeping(const Record& record) {
  if (const auto* access = std::get_if<ScalarAccess>(&record)) return access->address.space == Space::Stack;
  return isOneOf(record, TensorRecords{} + TypeList<StackVariable, SetRegister, CallFrame>{});
}

}  // namespace

LaunchDrawing::LaunchDrawing(Canvas& canvas, const LaunchBegin& begin, Frame frame)
    : canvas_(&canvas),
      frame_(std::move(frame)),
      reader_(begin),
      chosen_(canvas.selection.takesPartOf(begin.kernel, frame_.id.number, begin.shape.blocks)) {
  if (!begin.shape.valid()) throw MalformedData("a launch has no cores, or more than the limit");
  if (chosen_) ++canvas.launchesChosen;
}

void LaunchDrawing::add(const CoreRecords& chunk, Program& program) {
  if (!chosen_ || !canvas_->selection.takesBlock(reader_.shape().blockOf(chunk.core))) return;
  lostRecords_ |= chunk.lost > 0;
  reader_.read(chunk, program, [this](const ListedInstruction& instruction) { draw(instruction); });
}

void LaunchDrawing::draw(const ListedInstruction& instruction) {
  SliceId* const marked = canvas_->markers.placeOf(frame_.id, instruction.core, instruction.epoch);
  if (marked == nullptr && isBookkeeping(instruction.record)) return;
  if (canvas_->instructionsAllowed == 0) {
    ++leftOut_;
    return;
  }
  --canvas_->instructionsAllowed;

  const bool synchronises = isOneOf(instruction.record, SyncRecords{});
  Label label{instruction.name, synchronises ? "sync" : "instruction", instruction.stack};
  const ListedAccesses accesses(reader_, instruction);
  for (const Mode side : {Mode::Read, Mode::Write}) {
    const std::string regions = accesses.text(side);
    if (regions.empty()) continue;
    label.args.add(verbOf(side),
                   regions.size() <= kMaxNameBytes ? regions : regions.substr(0, kMaxNameBytes) + "...");
  }
  const u32 queue = queueOf(instruction.pipe);
  const StepId step = place(instruction.core, queue, synchronises || queue == kScalarQueue ? 1 : kWorkTicks,
                            std::move(label));
  if (marked != nullptr) *marked = slices_[step];
  const Issued issued{instruction.core, step, canvas_->trace.label(slices_[step]).args};
  std::visit([&](const auto& record) { synchronise(issued, record); }, instruction.record);
}

// Issue takes no time, so an instruction waits only for its own pipe and for the scalar unit.
StepId LaunchDrawing::place(u32 core, u32 queue, Ticks length, Label label) {
  Core& state = cores_[core];
  const StepId step = steps_.add(length, state.last[queue]);
  if (queue != kScalarQueue) steps_.order(state.last[kScalarQueue], step);
  state.last[queue] = step;
  if (!state.tracks[queue]) {
    const LaunchShape& shape = reader_.shape();
    const CoreKind kind = shape.kindOf(core);
    const u32 number = shape.blockOf(core) * shape.perBlock(kind) + shape.subBlockOf(core);
    state.tracks[queue] = canvas_->trace.track(
        frame_.group, {{kind == CoreKind::Cube ? 0U : 1U, number, queue},
                       fmt::format("{} {}", reader_.nameOfCore(core), nameOf(pipeOfQueue(queue)))});
  }
  slices_.push_back(canvas_->trace.add(*state.tracks[queue], frame_.step, std::move(label)));
  return step;
}

void LaunchDrawing::drain(const Issued& issued) {
  for (const StepId last : cores_[issued.core].last) {
    if (last != issued.step) steps_.order(last, issued.step);
  }
}

u32 LaunchDrawing::addSignal(std::vector<StepId> senders) {
  StepId complete = senders.front();
  if (senders.size() > 1) {
    complete = steps_.add(0);
    slices_.push_back(kNoSlice);
    for (const StepId sender : senders) steps_.order(sender, complete);
  }
  signals_.push_back({std::move(senders), complete});
  return signals_.size() - 1;
}

LaunchDrawing::Channel& LaunchDrawing::flag(const Issued& issued, Pipe from, Pipe to, u8 id) {
  issued.args.add("from", nameOf(from)).add("to", nameOf(to)).add("id", id);
  const u32 index = (queueOf(from) * kQueues + queueOf(to)) * kEventIds + id % kEventIds;
  return channels_[{Medium::Flag, issued.core, index}];
}

void LaunchDrawing::synchronise(const Issued& issued, const SetFlag& set) {
  flag(issued, set.from, set.to, set.id).signals.push_back(addSignal({issued.step}));
}

void LaunchDrawing::synchronise(const Issued& issued, const WaitFlag& wait) {
  flag(issued, wait.from, wait.to, wait.id).waits.push_back(issued.step);
}

void LaunchDrawing::synchronise(const Issued& issued, const HardwareFlag& flag) {
  if (flag.isVirtual) return;
  if (flag.wait) {
    synchronise(issued, WaitFlag{flag.from, flag.to, flag.id});
  } else {
    synchronise(issued, SetFlag{flag.from, flag.to, flag.id});
  }
}

void LaunchDrawing::synchronise(const Issued& issued, const Barrier& barrier) {
  issued.args.add("pipe", nameOf(barrier.pipe));
  if (barrier.pipe == Pipe::ALL) drain(issued);
}

void LaunchDrawing::synchronise(const Issued& issued, const BufferLock& lock) {
  issued.args.add("id", lock.id);
  std::map<u8, StepId>& releases = cores_[issued.core].releases;
  if (lock.release) {
    releases[lock.id] = issued.step;
  } else if (!lock.nonBlocking && releases.contains(lock.id)) {
    releases_.push_back({addSignal({releases[lock.id]}), issued.step, kWithinCore});
  }
}

std::vector<u32> LaunchDrawing::drawnAmong(const CoreSet& cores) const {
  std::vector<u32> drawn;
  for (u32 i = 0; i < cores.size(); ++i) {
    if (canvas_->selection.takesBlock(reader_.shape().blockOf(cores[i]))) drawn.push_back(cores[i]);
  }
  return drawn;
}

void LaunchDrawing::send(const Issued& issued, Medium medium, const CrossCoreRoute& route) {
  Rounds& rounds = rounds_[route.key];
  if (rounds.senders == 0) rounds.senders = drawnAmong(route.senders).size();
  rounds.bySender[issued.core].push_back(issued.step);
  if (rounds.bySender.size() < rounds.senders) return;
  std::vector<StepId> senders;
  for (auto& [core, waiting] : rounds.bySender) {
    senders.push_back(waiting.front());
    waiting.pop_front();
  }
  std::erase_if(rounds.bySender, [](const auto& sender) { return sender.second.empty(); });
  const u32 signal = addSignal(std::move(senders));
  for (const u32 core : drawnAmong(route.receivers))
    channels_[{medium, core, route.counter}].signals.push_back(signal);
}

void LaunchDrawing::synchronise(const Issued& issued, const CrossCoreSignal& signal) {
  issued.args.add("mode", nameOf(signal.mode)).add("id", signal.id);
  send(issued, Medium::Counter, routeOf(reader_.shape(), issued.core, signal));
}

void LaunchDrawing::synchronise(const Issued& issued, const CrossCoreWait& wait) {
  issued.args.add("id", wait.id);
  channels_[{Medium::Counter, issued.core, counterOf(reader_.shape(), issued.core, wait)}].waits.push_back(
      issued.step);
}

void LaunchDrawing::synchronise(const Issued& issued, const SoftSync& sync) {
  bool& inside = cores_[issued.core].inSoftSync;
  inside = !inside;
  issued.args.add("kind", nameOf(sync.kind)).add("phase", inside ? "enter" : "leave");
  if (inside) drain(issued);
  const ChannelKey slot(Medium::Slot, sync.cores, sync.event);
  if (sync.kind == SoftSyncKind::IbSet && inside) channels_[slot].signals.push_back(addSignal({issued.step}));
  if (sync.kind == SoftSyncKind::IbWait && !inside) channels_[slot].waits.push_back(issued.step);
  if (sync.kind != SoftSyncKind::SyncAll) return;
  if (inside) {
    // It reaches the cores that a signal to all vector cores would, or the first of them.
    const LaunchShape& shape = reader_.shape();
    CrossCoreRoute route = routeOf(shape, shape.coreAt(0, CoreKind::Vector), CrossCoreSignal{});
    if (sync.cores > 0) route.senders.limit = route.receivers.limit = sync.cores;
    route.key = ~u64{static_cast<u32>(sync.cores)};
    send(issued, Medium::SyncAll, route);
  } else {
    channels_[{Medium::SyncAll, issued.core, 0}].waits.push_back(issued.step);
  }
}

void LaunchDrawing::synchronise(const Issued& issued, const MessageMark& mark) {
  issued.args.addHex("address", mark.address).add("id", mark.id);
  if (!mark.receive) {
    // It vouches for the work of the pipe that it names.
    const StepId work = cores_[issued.core].last[queueOf(mark.pipe)];
    const bool alone = work == kNoStep || work == issued.step;
    messages_[{mark.address, mark.id}] =
        addSignal(alone ? std::vector{issued.step} : std::vector{work, issued.step});
  } else if (const auto sent = messages_.extract({mark.address, mark.id})) {
    releases_.push_back({sent.mapped(), issued.step, kBetweenCores});
  }
}

void LaunchDrawing::finish() {
  Trace& trace = canvas_->trace;
  // Counting pairs signals with waits, which it cannot do across a gap.
  if (lostRecords_) channels_.clear();
  for (const auto& [key, channel] : channels_) {
    const std::string_view kind = std::get<Medium>(key) == Medium::Flag ? kWithinCore : kBetweenCores;
    for (size_t i = 0; i < std::min(channel.signals.size(), channel.waits.size()); ++i)
      releases_.push_back({channel.signals[i], channel.waits[i], kind});
  }
  for (const Release& release : releases_) steps_.order(signals_[release.signal].complete, release.wait);
  trace.steps().resize(frame_.step, std::max(steps_.solve(), kWorkTicks));
  for (StepId step = 0; step < slices_.size(); ++step) {
    if (slices_[step] != kNoSlice)
      trace.confine(slices_[step], steps_.start(step), steps_.end(step) - steps_.start(step));
  }

  for (Signal& signal : signals_) {
    if (signal.senders.size() > kMaxArrowsToAWait)
      signal.senders = {
          std::ranges::max(signal.senders, {}, [this](StepId step) { return steps_.end(step); })};
  }
  for (const Release& release : releases_) {
    for (const StepId sender : signals_[release.signal].senders)
      trace.addArrow(slices_[sender], slices_[release.wait], release.kind);
  }
  if (leftOut_ > 0) trace.label(frame_.slice).args.add("instructions left out", leftOut_);
  canvas_->instructionsLeftOut += leftOut_;
}

}  // namespace npusan::timeline
