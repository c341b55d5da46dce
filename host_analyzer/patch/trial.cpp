#include "host_analyzer/patch/trial.h"

#include "host_analyzer/replay/joined_dumps.h"
#include "host_analyzer/trace/launch_walk.h"
#include "host_analyzer/trace/open_launches.h"
#include "recorder/ring/encoder.h"

namespace npusan {
namespace {

// Writes the records of the insertions into the chunks as they pass.
class Inserter {
 public:
  Inserter(const std::vector<Insertion>& insertions, const FindStatement& findStatement, CureTrial& trial)
      : insertions_(&insertions), findStatement_(&findStatement), trial_(&trial) {}

  // The result is valid until the next call.
  Chunk edit(const std::string& dump, const Chunk& chunk) {
    const std::optional<Message> message = decodeMessage(chunk);
    if (!message) return chunk;
    std::unique_ptr<Process>& process = processes_[{dump, chunk.process}];
    if (const auto* begin = std::get_if<ProcessBegin>(&*message))
      process = std::make_unique<Process>(begin->instructions, Program(*begin, stacks()));
    if (!process) return chunk;
    if (const auto* module = std::get_if<ModuleSites>(&*message)) addSites(process->program, *module);
    if (const auto* begin = std::get_if<LaunchBegin>(&*message)) {
      Launch& launch = process->launches.open(*begin);
      launch.kernel = begin->kernel;
      launch.shape = begin->shape;
    }
    if (const auto* end = std::get_if<LaunchEnd>(&*message)) process->launches.close(end->launch);
    const auto* original = std::get_if<CoreRecords>(&*message);
    if (original == nullptr) return chunk;

    CoreRecords edited = *original;
    edited.records = editRecords(*process, *original);
    chunk_.clear();
    appendChunk(chunk_, chunk.process, edited);
    return {chunk.tag, chunk.process, chunk_};
  }

 private:
  // One execution of a statement.
  struct Visit {
    StackId callers = kNoStack;
    StackId firstInstruction = kNoStack;
  };
  struct Core {
    CoreWalk walk;
    std::vector<Visit> visits;  // for each insertion
    Actor actor;
    std::optional<CoreKind> kindInMixedLaunch;
    bool insideInstruction = false;  // the last record belongs to the next
  };
  struct Launch {
    std::string kernel;
    LaunchShape shape{};
    std::map<u32, Core> cores;
  };
  struct Process {
    std::vector<InstructionInfo> instructions;
    Program program;
    OpenLaunches<Launch> launches;
  };

  Stacks& stacks() const { return trial_->verdict.stacks; }

  void addSites(Program& program, const ModuleSites& module) {
    program.add(module);
    if (!insertions_->empty()) return;
    SiteTable table;
    FieldReader(module.table).read(table);
    for (size_t i = 0; i < table.entries.size(); ++i)
      trial_->sources.sites.insert(program.siteAt(module.base + i).stack);
    for (const SourceDigest& source : table.sources)
      trial_->sources.digests.emplace(table.directory, table.strings[source.file], source.digest);
  }

  std::string_view editRecords(Process& process, const CoreRecords& chunk) {
    Launch& launch = process.launches.at(chunk.launch);
    Core& core =
        launch.cores
            .try_emplace(chunk.core, CoreWalk(process.program), std::vector<Visit>(insertions_->size()))
            .first->second;
    if (launch.shape.cubesPerBlock > 0 && launch.shape.vectorsPerBlock > 0)
      core.kindInMixedLaunch = launch.shape.kindOf(chunk.core);
    records_.clear();
    RecordHead head{};
    Record record;
    for (std::string_view rest = chunk.records; !rest.empty();) {
      const std::string_view start = rest;
      if (const RawRecord raw = RawRecord::takeFrom(rest); raw.decode(head, record)) {
        core.walk.advance(core.actor, head);
        if (!core.insideInstruction && !isBookkeeping(raw.tag, record)) insertBefore(process, core, head.pc);
        core.insideInstruction = raw.tag == OperandData::kTag || raw.tag == Narrowing::kTag;
        std::visit([&](const auto& fields) { follow(launch, core, fields); }, record);
      }
      records_ += start.substr(0, start.size() - rest.size());
    }
    if (chunk.returned) launch.cores.erase(chunk.core);
    return records_;
  }

  template <class Family>
  void follow(const Launch& launch, Core& core, const Family& record) {
    core.walk.follow(core.actor, record);
    if constexpr (std::is_same_v<Family, SetFlag> || std::is_same_v<Family, WaitFlag> ||
                  std::is_same_v<Family, HardwareFlag>) {
      if (insertions_->empty())
        trial_->flagsOfKernels.emplace(launch.kernel, record.from, record.to, record.id % kEventIds);
    }
  }

  // For each insertion, the frame of the stack that is in its statement, if one is.
  const std::vector<StackId>& framesIn(StackId stack) {
    const auto [known, added] = frames_.try_emplace(stack, insertions_->size());
    for (; added && stack != kNoStack; stack = stacks().callersOf(stack)) {
      const Statement* statement = (*findStatement_)(stacks().top(stack));
      for (size_t i = 0; i < insertions_->size(); ++i) {
        if ((*insertions_)[i].before == statement) known->second[i] = stack;
      }
    }
    return known->second;
  }

  void insertBefore(const Process& process, Core& core, u64 pc) {
    if (insertions_->empty()) return;
    const StackId stack = core.actor.stack;
    const std::vector<StackId>& frames = framesIn(stack);
    for (size_t i = 0; i < frames.size(); ++i) {
      const Insertion& insertion = (*insertions_)[i];
      Visit& visit = core.visits[i];
      const StackId callers = stacks().callersOf(frames[i]);
      const bool goesOn = visit.firstInstruction != kNoStack && visit.callers == callers &&
                          (!insertion.repeats || visit.firstInstruction != stack);
      if (frames[i] == kNoStack) visit = {};
      if (frames[i] == kNoStack || goesOn) continue;
      visit = {callers, stack};
      if (i + 1 == frames.size()) trial_->callers.insert(callers);
      if (i + 1 == frames.size() && core.kindInMixedLaunch) trial_->kinds.insert(*core.kindInMixedLaunch);
      // A vector function can hold a mem_bar and no other.
      if (insertion.sync.streams.has_value() == core.walk.inFunction()) append(process, pc, insertion.sync);
    }
  }

  void append(const Process& process, u64 pc, const Sync& sync) {
    const auto add = [&](std::string_view name, const auto& record) {
      const auto known = std::ranges::find(process.instructions, name, &InstructionInfo::name);
      if (known == process.instructions.end()) return;
      std::array<u8, kMaxRecordBytes> bytes{};
      const RecordHead head{pc, static_cast<u16>(known - process.instructions.begin())};
      records_.append(bytes.begin(), bytes.begin() + encodeRecord(bytes.data(), head, record));
    };
    const auto only = [](AccessStream stream) { return static_cast<u8>(1U << indexOf(stream)); };
    if (sync.streams)
      return add("mem_bar", MemoryBarrier{only(sync.streams->first), only(sync.streams->second)});
    if (!sync.eventId) return add("pipe_barrier", Barrier{sync.pipeOfBarrier()});
    add("set_flag", SetFlag{sync.from, sync.to, static_cast<u8>(*sync.eventId)});
    add("wait_flag", WaitFlag{sync.from, sync.to, static_cast<u8>(*sync.eventId)});
  }

  const std::vector<Insertion>* insertions_;
  const FindStatement* findStatement_;
  CureTrial* trial_;
  std::map<std::pair<std::string, u32>, std::unique_ptr<Process>> processes_;
  std::unordered_map<StackId, std::vector<StackId>> frames_;
  std::string records_;
  std::string chunk_;
};

}  // namespace

std::unique_ptr<CureTrial> tryOnRecords(const RecordedRun& run, const std::vector<Insertion>& insertions,
                                        const FindStatement& findStatement, Stacks& stacks) {
  auto trial = std::make_unique<CureTrial>(stacks);
  Inserter inserter(insertions, findStatement, *trial);
  replayDumps(run.dumps, trial->verdict, run.analysis, run.goOn, std::bind_front(&Inserter::edit, &inserter));
  return trial;
}

}  // namespace npusan
