#include "host_analyzer/report/race_steps.h"

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/trace/dump_reader.h"
#include "host_analyzer/trace/program.h"
#include "recorder/dump/any_record.h"

namespace npusan {
namespace {

// Instructions kept on each side of an access, and of those, shown outside the pair.
constexpr u64 kReach = 10;
constexpr u64 kMargin = 3;

// One end of a flag or of a cross-core counter. The n-th set releases the n-th wait.
struct Channel {
  bool waits;
  bool crossCore;
  std::string name;
  CrossCoreMode mode{};
  u64 turn = 0;
};

std::optional<Channel> channelOf(const Record& record) {
  const auto flag = [](bool waits, const auto& operands) {
    return Channel{
        waits, false,
        fmt::format("{}→{} #{}", nameOf(operands.from), nameOf(operands.to), operands.id % kEventIds)};
  };
  if (const auto* set = std::get_if<SetFlag>(&record)) return flag(false, *set);
  if (const auto* wait = std::get_if<WaitFlag>(&record)) return flag(true, *wait);
  if (const auto* hard = std::get_if<HardwareFlag>(&record); hard != nullptr && !hard->isVirtual)
    return flag(hard->wait, *hard);
  if (const auto* signal = std::get_if<CrossCoreSignal>(&record))
    return Channel{false, true, fmt::format("#{}", signal->id), signal->mode};
  if (const auto* wait = std::get_if<CrossCoreWait>(&record))
    return Channel{true, true, fmt::format("#{}", wait->id)};
  return std::nullopt;
}

template <class Family>
bool isWorthDrawing(const Family& record) {
  if constexpr (std::is_same_v<Family, ScalarAccess>) return record.address.space != Space::Stack;
  return !(std::is_same_v<Family, StackVariable> || std::is_same_v<Family, SetRegister> ||
           std::is_same_v<Family, CallFrame> || std::is_same_v<Family, OperandData> ||
           std::is_same_v<Family, TensorOperand>);
}

struct Kept {
  Step step;
  std::optional<Channel> channel;
  u32 core;
};

// The instructions of one core in one launch that lie near a wanted epoch.
struct Track {
  LaunchShape shape{};
  std::map<u32, std::optional<u64>> wanted;  // the position of each epoch, once it has been seen
  std::map<u64, Kept> kept;                  // by position among the instructions worth drawing
  std::map<std::pair<bool, std::string>, u64> turns;
  u32 epoch = 0;
  u64 positions = 0;
  u64 keepBefore = 0;

  void add(Kept instruction) {
    const u64 position = positions++;
    if (std::optional<Channel>& channel = instruction.channel)
      channel->turn = turns[{channel->waits, channel->name}]++;
    kept.emplace(position, std::move(instruction));
    if (const auto access = wanted.find(epoch); access != wanted.end()) {
      access->second = position;
      keepBefore = position + kReach + 1;
    }
    if (position >= keepBefore + kReach) kept.erase(position - kReach);
  }

  bool finished() const { return epoch >= wanted.rbegin()->first && positions >= keepBefore; }
};

using Tracks = std::map<std::pair<LaunchId, u32>, Track>;

// Numbers launches and records as the replay does.
class TrackReader {
 public:
  TrackReader(Tracks& tracks, Stacks& stacks, u32 run) : tracks_(&tracks), stacks_(&stacks), next_{run, 0} {}

  void consume(const Chunk& chunk) {
    std::optional<Message> message = decodeMessage(chunk);
    if (!message) return;
    if (auto* begin = std::get_if<ProcessBegin>(&*message))
      processes_.insert_or_assign(chunk.process, Process{Program(std::move(*begin), *stacks_)});
    const auto found = processes_.find(chunk.process);
    if (found == processes_.end()) return;
    Process& process = found->second;
    if (const auto* module = std::get_if<ModuleSites>(&*message)) process.program.add(*module);
    if (const auto* records = std::get_if<CoreRecords>(&*message)) read(process, *records);
    if (const auto* launch = std::get_if<LaunchBegin>(&*message))
      process = {std::move(process.program), LaunchId{next_.run, next_.number++}, launch->soc.chip,
                 launch->shape};
  }

 private:
  struct Process {
    Program program;
    LaunchId launch;
    Chip chip{};
    LaunchShape shape{};
  };

  void read(Process& process, const CoreRecords& chunk) {
    const auto found = tracks_->find({process.launch, chunk.core});
    if (found == tracks_->end() || !process.shape.valid()) return;
    Track& track = found->second;
    track.shape = process.shape;
    const std::string core = coreName(process.chip, process.shape, chunk.core);
    RecordHead head{};
    Record record;
    for (std::string_view rest = chunk.records; !rest.empty() && !track.finished();) {
      if (!decodeRecord(rest, head, record)) continue;
      ++track.epoch;
      if (!std::visit([](const auto& family) { return isWorthDrawing(family); }, record)) continue;
      const InstructionInfo& instruction = process.program.instruction(head.opcode);
      const Pipe pipe =
          std::visit([&](const auto& family) { return pipeOf(family, instruction.pipe); }, record);
      const std::optional<Channel> channel = channelOf(record);
      track.add({{core, pipe, instruction.name, channel ? channel->name : "",
                  process.program.siteAt(head.pc).stack},
                 channel,
                 chunk.core});
    }
  }

  Tracks* tracks_;
  Stacks* stacks_;
  LaunchId next_;
  std::map<u32, Process> processes_;
};

bool releases(const Kept& set, const Kept& wait, const LaunchShape& shape) {
  if (!set.channel || !wait.channel || set.channel->waits || !wait.channel->waits) return false;
  if (set.channel->name != wait.channel->name || set.channel->turn != wait.channel->turn) return false;
  if (!set.channel->crossCore) return set.core == wait.core;
  const bool sameKind = shape.kindOf(set.core) == shape.kindOf(wait.core);
  if (set.core == wait.core) return false;
  if (set.channel->mode == CrossCoreMode::AllOfKind) return sameKind;
  return shape.blockOf(set.core) == shape.blockOf(wait.core) &&
         sameKind == (set.channel->mode == CrossCoreMode::VectorPair);
}

// What follows the earlier access and what precedes the later one is where the missing edge belongs.
std::vector<Step> stepsOf(const Finding& race, const Tracks& tracks) {
  std::array<size_t, 2> order = {1, 0};
  const auto executionOf = [&race](size_t site) { return *race.sites[site].execution; };
  if (executionOf(0).core == executionOf(1).core && executionOf(0).epoch < executionOf(1).epoch)
    order = {0, 1};
  std::vector<const Kept*> shown;
  std::vector<Step> steps;
  LaunchShape shape{};
  u64 next = 0;
  for (const size_t site : order) {
    const Execution at = executionOf(site);
    const Track& track = tracks.at({at.launch, at.core});
    const std::optional<u64> access = track.wanted.at(at.epoch);
    if (!access) return {};
    shape = track.shape;
    const bool earlier = site == order[0];
    const bool continues = !shown.empty() && shown.back()->core == at.core;
    const u64 from = *access - std::min(*access, earlier ? kMargin : kReach);
    // The later access may have cut the earlier one's reach short.
    for (; continues && next > *access + kMargin + 1; --next) shown.pop_back(), steps.pop_back();
    for (auto kept = track.kept.lower_bound(continues ? std::max(from, next) : from);
         kept != track.kept.end() && kept->first <= *access + (earlier ? kReach : kMargin); ++kept) {
      shown.push_back(&kept->second);
      steps.push_back(kept->second.step);
      if (continues) steps.back().skipped = kept->first - next;
      next = kept->first + 1;
    }
    steps[std::ranges::find(shown, &track.kept.at(*access)) - shown.begin()].site = site;
  }
  for (size_t wait = 0; wait < shown.size(); ++wait) {
    for (size_t set = 0; set < shown.size(); ++set) {
      if (releases(*shown[set], *shown[wait], shape)) steps[wait].releasedBy = set;
    }
  }
  return steps;
}

bool isDrawable(const Finding& finding) {
  return finding.kind == Kind::Race && finding.sites.size() == 2 && finding.sites[0].execution &&
         finding.sites[1].execution &&
         finding.sites[0].execution->launch == finding.sites[1].execution->launch;
}

}  // namespace

void addSurroundings(const std::vector<std::string>& dumps, Verdict& verdict) {
  Tracks tracks;
  std::set<u32> runs;
  for (const Finding& finding : verdict.findings) {
    if (!isDrawable(finding)) continue;
    for (const FindingSite& site : finding.sites) {
      tracks[{site.execution->launch, site.execution->core}].wanted[site.execution->epoch];
      runs.insert(site.execution->launch.run);
    }
  }
  for (const u32 run : runs) {
    if (!isRegularFile(dumps[run])) continue;
    TrackReader reader(tracks, verdict.stacks, run);
    readDump(dumps[run], [&reader](const Chunk& chunk) { reader.consume(chunk); });
  }
  for (Finding& finding : verdict.findings) {
    if (isDrawable(finding)) finding.steps = stepsOf(finding, tracks);
  }
}

}  // namespace npusan
