#include "host_analyzer/replay/core_replay.h"

#include "host_analyzer/checkers/sync_census.h"
#include "host_analyzer/footprint/families.h"

namespace npusan {
namespace {

constexpr size_t kMaxOperandValues = size_t{1} << 22U;

}  // namespace

CoreReplay::CoreReplay(LaunchState& launch, u32 core)
    : launch_(&launch),
      scene_(&launch.scene),
      kind_(scene_->shape.kindOf(core)),
      unit_(Units::of(scene_->soc.chip, kind_)),
      clocks_(core),
      flags_(*scene_, clocks_) {
  current_.actor.core = core;
}

void CoreReplay::feed(std::string_view records, bool returned) {
  returned_ = returned;
  if (backlog_.empty()) replay(records);
  backlog_ += records;
}

void CoreReplay::resume() {
  if (launch_->lostRecords) {
    queues_.reset();
    queued_ = 0;
  }
  pump();
  std::string_view rest = std::string_view(backlog_).substr(backlogDone_);
  replay(rest);
  backlogDone_ = backlog_.size() - rest.size();
  if (backlogDone_ >= rest.size()) backlog_.erase(0, std::exchange(backlogDone_, 0));
}

void CoreReplay::replay(std::string_view& records) {
  std::string_view rest = records;
  while (!rest.empty() && !stalled()) {
    ++scene_->verdict.records;
    // The commonest records are so small that finding their code would cost more than running it.
    switch (const RawRecord raw = RawRecord::takeFrom(rest); raw.tag) {
      case SetFlag::kTag: replayAs<SetFlag>(raw); break;
      case WaitFlag::kTag: replayAs<WaitFlag>(raw); break;
      case Barrier::kTag: replayAs<Barrier>(raw); break;
      case ScalarAccess::kTag: replayAs<ScalarAccess>(raw); break;
      default: replayAny(raw);
    }
  }
  records = rest;
}

template <class Family>
void CoreReplay::replayAs(const RawRecord& raw) {
  RecordHead head{};
  Family record{};
  raw.decodeAs(head, record);
  advance(head);
  submit(record);
}

void CoreReplay::replayAny(const RawRecord& raw) {
  if (InstructionCache::touchesMemory(raw.tag)) {
    const MemoryInstruction& instruction = instructions_->decode(raw, scene_->soc.chip, current_.data);
    advance(instruction.head);
    return submit(instruction);
  }
  RecordHead head{};
  Record record;
  if (!raw.decode(head, record)) {
    scene_->verdict.noteGap("some records are of a kind that this version of npusan does not know");
    launch_->init.giveUp();
    return;
  }
  advance(head, std::holds_alternative<Unmodelled>(record));
  std::visit(
      [this]<class Family>(const Family& fields) {
        if constexpr (!TouchesMemory<Family>) submit(fields);
      },
      record);
}

// Makes the record with this head the current one.
void CoreReplay::advance(const RecordHead& head, bool unmodelled) {
  Actor& actor = current_.actor;
  if (++actor.epoch == 0) throw MalformedData("a core has more than 2^32 records in one launch");
  const InstructionInfo& instruction = scene_->program.instruction(head.opcode);
  const Program::Site site = scene_->program.siteAt(head.pc);
  actor.stack = calls_.empty() ? site.stack : scene_->verdict.stacks.concatenate(calls_.back(), site.stack);
  actor.traits = site.traits;
  actor.opcode = head.opcode;
  actor.pipe = instruction.pipe;
  current_.illegal = (instruction.units.mask & unit_.mask) == 0;
  if (!instruction.executed || current_.illegal) [[unlikely]]
    checkAvailability(instruction, unmodelled);
}

void CoreReplay::checkAvailability(const InstructionInfo& instruction, bool unmodelled) {
  const Actor& actor = current_.actor;
  if (unmodelled) launch_->init.giveUp();
  if (!current_.illegal) {
    scene_->verdict.noteGap(fmt::format("{} at {} {}", instruction.name, lineOf(scene_->userFrameOf(actor)),
                                        unmodelled ? "has no model, so it was neither run nor checked"
                                                   : "was checked, but its results are not modelled"));
    return;
  }
  scene_->report(Kind::InvalidOperand, actor, [&] {
    const std::string place = !instruction.units.has(scene_->soc.chip) ? "the " + scene_->soc.name
                              : kind_ == CoreKind::Cube                ? "a cube core"
                                                                       : "a vector core";
    return scene_->finding(Kind::InvalidOperand,
                           fmt::format("{} does not exist on {}", instruction.name, place),
                           {scene_->siteOf(actor, "issue")});
  });
}

template <class Family>
void CoreReplay::submit(const Family& record) {
  constexpr bool kDescribed = std::is_same_v<Family, MemoryInstruction>;
  Actor& actor = current_.actor;
  actor.pipe = pipeOf(record, actor.pipe);
  if constexpr (kDescribed || TouchesMemory<Family>) {
    if (!current_.tensors.empty() && !tensors_.insideCall(actor.stack)) current_.tensors.clear();
  } else if (launch_->lostRecords && !std::is_same_v<Family, OperandData>) {
    return;
  }
  if (!issue(record)) return;
  bool ran = false;
  if (queued_ == 0 || (*queues_)[actor.queue()].empty()) [[likely]] {
    clocks_.start(actor, clocks_.issue());
    ran = tryRun(current_, record);
  }
  if (ran) [[likely]] {
    if (queued_ > 0) pump();
  } else if constexpr (kDescribed) {
    enqueue(record.record);
  } else {
    enqueue(record);
  }
  current_.data.clear();
}

void CoreReplay::enqueue(const Record& record) {
  if (!queues_) queues_ = std::make_unique<std::array<std::deque<Queued>, kQueues>>();
  current_.record = record;
  (*queues_)[current_.actor.queue()].push_back({current_, clocks_.issue()});
  ++queued_;
}

void CoreReplay::pump() {
  for (u64 before = 0; queued_ > 0 && queued_ != before;) {
    before = queued_;
    for (std::deque<Queued>& queue : *queues_) {
      for (; !queue.empty(); queue.pop_front(), --queued_) {
        const Operation& operation = queue.front().operation;
        clocks_.start(operation.actor, queue.front().whenIssued);
        if (!std::visit([&](const auto& record) { return tryRun(operation, record); }, operation.record))
          break;
      }
    }
  }
}

void CoreReplay::finish() const {
  flags_.finish();
  stateLeaks_.finish(*scene_);
}

bool CoreReplay::issue(const TensorOperand& tensor) {
  tensors_.announce(current_.actor, tensor, current_.tensors);
  return false;
}

bool CoreReplay::issue(const TensorOrigin& origin) {
  tensors_.add(current_.actor, origin);
  return false;
}

bool CoreReplay::issue(const QueueEvent& event) {
  tensors_.queues().apply(current_.actor, event);
  return false;
}

bool CoreReplay::issue(const SetRegister& set) {
  stateLeaks_.note(current_.actor, set);
  return false;
}

bool CoreReplay::issue(const StackVariable& variable) {
  launch_->memory.declareVariable(current_.actor.core, variable);
  return false;
}

bool CoreReplay::issue(const CallFrame& frame) {
  if (frame.entering) {
    calls_.push_back(current_.actor.stack);
  } else if (!calls_.empty()) {
    calls_.pop_back();
  }
  return false;
}

bool CoreReplay::issue(const Trap& /*trap*/) {
  launch_->trapped = true;
  // This trap is npusan's way out of a deadlock that has been reported.
  if (tensors_.queues().starved() && launch_->options.has(Tool::synccheck)) return false;
  scene_->verdict.noteGap(fmt::format("{} stopped at the trap in {}", scene_->kernel,
                                      lineOf(scene_->userFrameOf(current_.actor))));
  return false;
}

bool CoreReplay::issue(const OperandData& data) {
  if (data.count > OperandData::kCapacity || current_.data.size() > kMaxOperandValues) {
    throw MalformedData("an instruction has too many operand values");
  }
  current_.data.insert(current_.data.end(), data.values, data.values + data.count);
  return false;
}

bool CoreReplay::issue(const SetFlag& set) {
  if (launch_->options.census != nullptr && launch_->options.census->isLeftOut(current_.actor)) return false;
  flags_.noteSet(current_.actor, {set.from, set.to, set.id});
  launch_->memory.races().advice().noteFlag(set.from, set.to, set.id % kEventIds);
  return true;
}

bool CoreReplay::issue(const WaitFlag& wait) {
  if (launch_->options.census != nullptr && launch_->options.census->isLeftOut(current_.actor)) return false;
  flags_.noteWait({wait.from, wait.to, wait.id});
  launch_->memory.races().advice().noteFlag(wait.from, wait.to, wait.id % kEventIds);
  return true;
}

bool CoreReplay::issue(const Barrier& barrier) {
  const Actor& actor = current_.actor;
  if (barrier.pipe == Pipe::S || barrier.pipe == Pipe::Invalid) {
    scene_->report(Kind::InvalidOperand, actor, [&] {
      return scene_->finding(Kind::InvalidOperand, "pipe_barrier needs PIPE_ALL or a pipe other than PIPE_S",
                             {scene_->siteOf(actor, "issue")});
    });
    return false;
  }
  SyncCensus* census = launch_->options.census;
  if (census == nullptr) return true;
  census->noteBarrier(*scene_, actor);
  return !census->isLeftOut(actor);
}

bool CoreReplay::issue(const HardwareFlag& flag) {
  RaceAdvice& advice = launch_->memory.races().advice();
  advice.noteFlag(flag.from, flag.to, flag.id % kEventIds);
  if (flag.isVirtual) advice.noteVirtualFlag();
  return !flag.isVirtual;
}

bool CoreReplay::issue(const BufferLock& lock) {
  current_.releasesBefore = flags_.noteLock(current_.actor, lock);
  return true;
}

bool CoreReplay::issue(const SoftSync& /*sync*/) {
  current_.inSoftSync = !current_.inSoftSync;
  return true;
}

template <class Family>
bool CoreReplay::tryRun(const Operation& operation, const Family& /*record*/) {
  if constexpr (TouchesMemory<Family>) describeAndRun(operation, operation.record);
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const MemoryInstruction& instruction) {
  run(operation, instruction.record, instruction.footprint);
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const ScalarAccess& access) {
  if (operation.illegal || launch_->lostRecords || flags_.anyArmed() ||
      !launch_->memory.checkPlain(operation, access, clocks_, raceState_)) [[unlikely]] {
    describeAndRun(operation, access);
  } else if (access.address.space == Space::GM && operandOf(access).mode == Mode::Read) {
    lastGmRead_ = operation.actor;
  }
  return true;
}

void CoreReplay::describeAndRun(const Operation& operation, const Record& record) {
  launch_->footprint.reset(scene_->soc.chip, operation.data);
  describeAny(record, launch_->footprint);
  run(operation, record, launch_->footprint);
}

void CoreReplay::run(const Operation& operation, const Record& record, const Footprint& footprint) {
  const Actor& actor = operation.actor;
  if (!footprint.unknownOption.empty()) {
    scene_->verdict.noteGap(fmt::format("{} at {} uses {}, which has no model", scene_->instructionOf(actor),
                                        lineOf(scene_->userFrameOf(actor)), footprint.unknownOption));
  }
  flags_.noteTouches(launch_->memory.check(operation, record, footprint,
                                           launch_->lostRecords ? nullptr : &clocks_, raceState_));
  const bool readsGm = !footprint.operands.empty() && footprint.operands[0].start.space == Space::GM;
  if (readsGm && footprint.operands[0].mode == Mode::Read) lastGmRead_ = actor;
}

bool CoreReplay::tryRun(const Operation& operation, const SetFlag& set) {
  flags_.set(operation.actor, {set.from, set.to, set.id});
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const WaitFlag& wait) {
  const Actor* setter = flags_.tryWait({wait.from, wait.to, wait.id});
  if (setter != nullptr && launch_->options.census != nullptr)
    launch_->options.census->notePair(*scene_, *setter, operation.actor);
  return setter != nullptr;
}

bool CoreReplay::othersIdle() const { return queued_ == 0 || queued_ == (*queues_)[queueOf(Pipe::S)].size(); }

bool CoreReplay::tryRun(const Operation& /*operation*/, const Barrier& barrier) {
  if (barrier.pipe != Pipe::ALL) {
    if (const u32 queue = queueOf(barrier.pipe); queue != queueOf(Pipe::S)) clocks_.order(queue, queue);
    return true;
  }
  if (othersIdle()) clocks_.drain();
  return othersIdle();
}

bool CoreReplay::tryRun(const Operation& operation, const HardwareFlag& flag) {
  if (flag.wait) return flags_.tryWait({flag.from, flag.to, flag.id}) != nullptr;
  flags_.arm(operation.actor, flag);
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const BufferLock& lock) {
  return flags_.tryLock(lock, operation.releasesBefore);
}

bool CoreReplay::tryRun(const Operation& operation, const CrossCoreSignal& signal) {
  launch_->crossCore.signal(operation.actor, signal, clocks_.done(operation.actor.queue()));
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const CrossCoreWait& wait) {
  return launch_->crossCore.tryWait(operation.actor, wait, clocks_.known(operation.actor.queue()));
}

bool CoreReplay::tryRun(const Operation& operation, const SoftSync& sync) {
  if (!operation.inSoftSync)
    return launch_->crossCore.tryLeave(operation.actor, sync, clocks_.known(queueOf(Pipe::S)));
  if (!othersIdle()) return false;
  clocks_.drain();
  launch_->crossCore.enter(operation.actor, sync, clocks_.issue());
  return true;
}

bool CoreReplay::tryRun(const Operation& /*operation*/, const MessageMark& mark) {
  launch_->memory.races().noteMailbox(Region(static_cast<i64>(mark.address), 1).span().begin);
  launch_->crossCore.pass(mark, clocks_.done(queueOf(mark.pipe)), clocks_.known(queueOf(Pipe::S)));
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const CacheFlush& flush) {
  launch_->memory.races().caches().noteFlush(operation.actor, flush);
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const DataBarrier& /*barrier*/) {
  launch_->memory.races().advice().noteDataBarrier(operation.actor);
  return true;
}

}  // namespace npusan
