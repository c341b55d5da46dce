#include "host_analyzer/replay/core_replay.h"

#include "host_analyzer/findings/diagnostics/deadlocks.h"
#include "host_analyzer/footprint/families.h"

namespace npusan {
namespace {

constexpr size_t kMaxOperandValues = size_t{1} << 22U;
// No on-chip buffer has as many bytes, so a copy has more runs only if it repeats its source.
constexpr i64 kMaxRuns = i64{1} << 24U;

bool hasTooManyRuns(const Touch& touch) {
  return touch.region.span().size() > kMaxRuns && touch.region.runCount() > kMaxRuns;
}

template <class Family>
constexpr bool kIsAccess = TouchesMemory<Family>;
template <>
constexpr bool kIsAccess<MemoryInstruction> = true;

}  // namespace

CoreReplay::CoreReplay(LaunchState& launch, u32 core)
    : launch_(&launch),
      context_(&launch.context),
      unit_(Units::of(context_->soc.chip, context_->shape.kindOf(core))),
      clocks_(core),
      flags_(*context_, clocks_) {
  current_.actor.core = core;
}

void CoreReplay::feed(std::string_view records, bool returned) {
  returned_ = returned;
  const bool resumes = awaitsFunctionEnd_;
  if (backlog_.empty()) replay(records);
  backlog_ += records;
  if (resumes) resume();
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
  while (!rest.empty() && canReplay(rest.front())) {
    records = rest;
    if (--untilLoopSearch_ == 0) [[unlikely]] {
      rest = replayLoop(rest);
      continue;
    }
    ++context_->verdict.records;
    // The commonest records are so small that finding their code would cost more than running it.
    switch (const RawRecord raw = RawRecord::takeFrom(rest); raw.tag) {
      case SetFlag::kTag: replayAs<SetFlag>(raw); break;
      case WaitFlag::kTag: replayAs<WaitFlag>(raw); break;
      case Barrier::kTag: replayAs<Barrier>(raw); break;
      case ScalarAccess::kTag: replayAs<ScalarAccess>(raw); break;
      case RegisterFlow::kTag: replayRegisterUse<RegisterFlow>(raw); break;
      case RegisterLoad::kTag: replayRegisterUse<RegisterLoad>(raw); break;
      case RegisterStore::kTag: replayRegisterUse<RegisterStore>(raw); break;
      case VectorFunction::kTag:
        if (replayOfFunction(raw, rest)) break;
        --context_->verdict.records;
        return;
      case ScalarFlag::kTag: replayScalarFlag(raw); break;
      default:
        if (isRecordOfThreads(raw.tag)) {
          replayOfThreads(raw);
        } else {
          InstructionCache::touchesMemory(raw.tag) ? replayAccess(raw) : replayAny(raw);
        }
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

bool CoreReplay::replayOfFunction(const RawRecord& raw, std::string_view later) {
  awaitsFunctionEnd_ = !walk_.inFunction() && !launch_->lostRecords && !usedLanes_.readFunction(later);
  if (!awaitsFunctionEnd_) replayAny(raw);
  return !awaitsFunctionEnd_;
}

template <class Family>
void CoreReplay::replayRegisterUse(const RawRecord& raw) {
  RecordHead head{};
  Family record{};
  raw.decodeAs(head, record);
  advance(head);
  const bool followed = walk_.inFunction() && !launch_->lostRecords;
  if (!followed && !launch_->lostRecords) {
    context_->verdict.noteGap(fmt::format("{} at {} is outside any vector function",
                                          context_->instructionOf(current_.actor),
                                          lineOf(context_->userFrameOf(current_.actor))));
  }
  if constexpr (std::is_same_v<Family, RegisterFlow>) {
    if (!followed || !usedLanes_.knows(record.to)) return current_.data.clear();
  } else if constexpr (std::is_same_v<Family, RegisterLoad>) {
    if (!followed || !usedLanes_.knows(record.value)) return current_.data.clear();
    record.map.skipped |= ~usedLanes_.of(record.value);
  }
  submit(record);
}

void CoreReplay::replayAccess(const RawRecord& raw) {
  const MemoryInstruction& instruction = instructions_->decode(raw, context_->soc.chip, current_.data);
  advance(instruction.head);
  if (std::exchange(trialFollows_, false)) [[unlikely]] {
    tell(Tried{instruction.footprint});
    return current_.data.clear();
  }
  tell(FootprintKnown{current_.actor, instruction.footprint});
  submit(instruction);
}

void CoreReplay::replayAny(const RawRecord& raw) {
  if (raw.tag != OperandData::kTag) trialFollows_ = raw.tag == Narrowing::kTag;
  RecordHead head{};
  Record record;
  if (!raw.decode(head, record)) {
    context_->verdict.noteGap("some records are of a kind that this version of npusan does not know");
    launch_->checkers.tell(UnseenWrite{});
    return;
  }
  advance(head, raw.tag == Unmodelled::kTag);
  std::visit(
      [this]<class Family>(const Family& fields) {
        if constexpr (!TouchesMemory<Family>) submit(fields);
      },
      record);
}

ThreadReplay& CoreReplay::threads() {
  if (!threads_)
    threads_ = std::make_unique<ThreadReplay>(*launch_, current_.actor.core, clocks_, checkerState_);
  return *threads_;
}

void CoreReplay::replayOfThreads(const RawRecord& raw) {
  RecordHead head{};
  Record record;
  raw.decode(head, record);
  walk_.advance(current_.actor, head);
  threads().take(current_.actor, record);
  if (raw.tag == ThreadsEnd::kTag) pump();
}

void CoreReplay::replayScalarFlag(const RawRecord& raw) {
  RecordHead head{};
  ScalarAccess access{};
  raw.decodeAs(head, access);
  advance(head);
  current_.actor.party.isFlag = 1;
  submit(access);
  current_.actor.party.isFlag = 0;
  if (access.op == ScalarOp::Load) lastGmRead_ = current_.actor;
  threads().noteScalarFlag(access);
}

void CoreReplay::noteForThreadCaches(MemoryEvent event) {
  for (const Touch& touch : event.touches) {
    if (touch.mode() != Mode::Read && touch.buffer->space == Space::GM)
      launch_->threads.caches.noteWriteOfPipe(event.actor, touch.region);
  }
}

// Makes the record with this head the current one.
void CoreReplay::advance(const RecordHead& head, bool unmodelled) {
  const InstructionInfo& instruction = walk_.advance(current_.actor, head);
  current_.illegal = (instruction.units.mask & unit_.mask) == 0;
  if (unmodelled || !instruction.executed || current_.illegal) [[unlikely]]
    checkAvailability(instruction, unmodelled);
}

void CoreReplay::checkAvailability(const InstructionInfo& instruction, bool unmodelled) {
  const Actor& actor = current_.actor;
  if (unmodelled) launch_->checkers.tell(UnseenWrite{});
  if (!current_.illegal) {
    context_->verdict.noteGap(fmt::format("{} at {} {}", instruction.name,
                                          lineOf(context_->userFrameOf(actor)),
                                          unmodelled ? "has no model, so it was neither run nor checked"
                                                     : "was checked, but its results are not modelled"));
    return;
  }
  tell(Unavailable{actor, instruction});
}

template <class Family>
void CoreReplay::submit(const Family& record) {
  Actor& actor = current_.actor;
  walk_.follow(actor, record);
  if constexpr (kIsAccess<Family>) {
    tell(AccessIssued{actor});
  } else {
    if (launch_->lostRecords && !std::is_same_v<Family, OperandData>) return;
    launch_->trapped |= std::is_same_v<Family, Trap>;
    Issued<Family> event{actor, record};
    tell(event);
    if (event.dropped || !issue(record)) return;
  }

  bool ran = false;
  if (queued_ == 0 || (*queues_)[actor.queue()].empty()) [[likely]] {
    clocks_.start(actor, clocks_.issue());
    ran = tryStart(current_, record);
  }
  if (ran) [[likely]] {
    if (queued_ > 0) pump();
  } else {
    if constexpr (kIsAccess<Family>) tell(AccessHeld{actor});
    if constexpr (std::is_same_v<Family, MemoryInstruction>) {
      enqueue(record.record);
    } else {
      enqueue(record);
    }
  }
  current_.data.clear();
}

template <class Family>
bool CoreReplay::tryStart(const Operation& operation, const Family& record) {
  if (!tryRun(operation, record)) return false;
  if constexpr (!kIsAccess<Family>) tell(Started<Family>{operation.actor, record, operation.data});
  return true;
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
        if (!std::visit([&](const auto& record) { return tryStart(operation, record); }, operation.record))
          break;
      }
    }
  }
}

void CoreReplay::finish() {
  flags_.finish();
  tell(CoreEnded{});
}

bool CoreReplay::issue(const Trap& /*trap*/) {
  const Actor& actor = current_.actor;
  context_->add({Kind::Trap, actor.stack}, [&] { return fault::Trapped{context_->siteOf(actor, "stop")}; });
  return false;
}

bool CoreReplay::issue(const SetRegister& set) {
  if (set.name == Register::Fpc) units_.noteFixpipeConfig(set.value);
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
  flags_.noteSet(current_.actor, {set.from, set.to, set.id});
  return true;
}

bool CoreReplay::issue(const WaitFlag& wait) {
  flags_.noteWait({wait.from, wait.to, wait.id});
  return true;
}

template <class Family>
bool CoreReplay::tryRun(const Operation& operation, const Family& /*record*/) {
  if constexpr (TouchesMemory<Family>) return describeAndRun(operation, operation.record);
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const MemoryInstruction& instruction) {
  return run(operation, instruction.record, instruction.footprint);
}

// Where the kind of access is a constant, the compiler drops half of the checkers' code.
bool CoreReplay::tryRun(const Operation& operation, const ScalarAccess& access) {
  const Address gm{Space::GM, access.address.offset};
  if (access.address.space != Space::GM || (access.op != ScalarOp::Load && access.op != ScalarOp::Store))
    return runAnyScalar(operation, access);
  if (access.op == ScalarOp::Load)
    return runScalar(operation, {ScalarOp::Load, gm, access.size, access.value});
  return runScalar(operation, {ScalarOp::Store, gm, access.size, access.value});
}

bool CoreReplay::runAnyScalar(const Operation& operation, ScalarAccess access) {
  return runScalar(operation, access);
}

// Most are aligned and inside their buffer, and then need no footprint.
bool CoreReplay::runScalar(const Operation& operation, const ScalarAccess& access) {
  const Operand operand = operandOf(access);
  const Region region = regionOf(access);
  const Touch touch{launch_->memory.bufferOf(operation.actor.core, operand, region), &operand, region};
  if (operation.illegal || region.empty() || !isInside(region, touch.buffer) || !isAligned(operand))
      [[unlikely]] {
    return describeAndRun(operation, access);
  }
  MemoryEvent event{
      operation.actor, {&touch, 1}, launch_->lostRecords ? nullptr : &clocks_, operation.inSoftSync};
  deliver(event, &operand);
  return true;
}

bool CoreReplay::describeAndRun(const Operation& operation, const Record& record) {
  launch_->footprint.reset(context_->soc.chip, operation.data);
  describeAny(record, launch_->footprint);
  return run(operation, record, launch_->footprint);
}

bool CoreReplay::run(const Operation& operation, const Record& record, const Footprint& footprint) {
  const Actor& actor = operation.actor;
  if (!footprint.unknownOption.empty()) {
    context_->verdict.noteGap(fmt::format("{} at {} uses {}, which has no model",
                                          context_->instructionOf(actor),
                                          lineOf(context_->userFrameOf(actor)), footprint.unknownOption));
    if (footprint.writesMore) launch_->checkers.tell(UnseenWrite{});
  }
  const auto& [touches, strays] = launch_->memory.locate(actor.core, footprint);
  const UnitFlag unitFlag =
      launch_->lostRecords || operation.illegal ? UnitFlag::Off : footprint.cube.unitFlag;
  UnitFlags::Units units;
  if (unitFlag >= UnitFlag::Keep) [[unlikely]] {
    for (const Touch& touch : touches) {
      if (touch.buffer->space == Space::L0C) UnitFlags::addUnitsOf(touch.region, units);
    }
    if (units_.holdsUp(actor.pipe, units)) return false;
  }
  MemoryEvent event{actor,
                    touches,
                    launch_->lostRecords ? nullptr : &clocks_,
                    operation.inSoftSync,
                    operation.illegal,
                    footprint.cube,
                    strays,
                    footprint.violated,
                    {record, footprint}};
  event.units = &units_;
  if (std::ranges::any_of(touches, hasTooManyRuns)) [[unlikely]] {
    skip(actor);
    event.touches = {};
  }
  deliver(event, footprint.operands.empty() ? nullptr : footprint.operands.data());
  if (unitFlag == UnitFlag::Flip) units_.flip(actor.pipe, units);
  return true;
}

void CoreReplay::deliver(MemoryEvent& event, const Operand* first) {
  tell(event);
  if (loop_) [[unlikely]]
    loop_->note(event);
  if (!launch_->threads.caches.empty()) [[unlikely]]
    noteForThreadCaches(event);
  if (flags_.anyArmed()) [[unlikely]] {
    for (const Touch& touch : event.touches) flags_.fireArmed(event.actor.pipe, touch.buffer->space);
  }
  if (first != nullptr && (first->start.space == Space::GM || event.actor.traits.polls) &&
      first->mode == Mode::Read)
    lastGmRead_ = event.actor;
}

void CoreReplay::skip(const Actor& actor) {
  context_->verdict.noteGap(
      fmt::format("{} at {} has more runs of bytes than the limit of {}, and only its bounds were checked",
                  context_->instructionOf(actor), lineOf(context_->userFrameOf(actor)), kMaxRuns));
  launch_->checkers.tell(UnseenWrite{});
}

bool CoreReplay::tryRun(const Operation& operation, const SetFlag& set) {
  flags_.set(operation.actor, {set.from, set.to, set.id});
  return true;
}

bool CoreReplay::tryRun(const Operation& operation, const WaitFlag& wait) {
  const Actor* setter = flags_.tryWait({wait.from, wait.to, wait.id});
  if (setter != nullptr) tell(FlagPassed{*setter, operation.actor});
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

}  // namespace npusan
