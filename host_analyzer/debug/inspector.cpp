#include "host_analyzer/debug/inspector.h"

#include <sstream>

#include "host_analyzer/replay/launch_replay.h"

namespace npusan {
namespace {

std::optional<Space> spaceNamed(std::string_view name) {
  for (unsigned i = 0; i < kEnumSize<Space>; ++i) {
    if (nameOf(static_cast<Space>(i)) == name) return static_cast<Space>(i);
  }
  return std::nullopt;
}

Json describeMemory(LaunchState& launch, u32 core, std::istream& words) {
  std::string name;
  i64 address = 0;
  i64 size = 0;
  words >> name >> address >> size;
  const std::optional<Space> space = spaceNamed(name);
  if (!space) return {{"error", "there is no memory called " + name}};
  if (!words || address < 0 || address > Region::kFar || size < 0 || size > Region::kFar)
    return {{"error", "that range is in no memory"}};
  const Operand operand{.start = {*space, static_cast<u64>(address)}};
  const Buffer* buffer = launch.memory.bufferOf(core, operand, Region(address, size));
  if (buffer == nullptr || buffer->freed)
    return {{"error", fmt::format("{} has no {} at {:#x}", launch.context.nameOfCore(core), name, address)}};
  Json json = {{"space", indexOf(*space)}, {"bounds", {buffer->bounds.begin, buffer->bounds.end}}};
  if (!launch.inputs.undefined.trusted()) return json;
  Json& undefined = json["undefined"] = Json::array();
  const Range inside{std::max(address, buffer->bounds.begin), std::min(address + size, buffer->bounds.end)};
  if (inside.begin < inside.end) {
    buffer->values.forEachUndefined(inside, [&undefined](Range range, OriginId /*origin*/) {
      undefined.push_back({range.begin, range.end});
    });
  }
  return json;
}

}  // namespace

class Inspector::Reader : public ProcessReader {
 public:
  Reader(Inspector& inspector, const WalkedProcess& process) : inspector_(&inspector), process_(&process) {}

  std::unique_ptr<LaunchReader> open(const WalkedLaunch& /*launch*/, const LaunchBegin& begin) override {
    const LaunchOfProcess launch{process_->id, begin.launch};
    inspector_->open_[launch] = {process_->number, inspector_->lastBegun_};
    return std::make_unique<Logger>(*inspector_, launch);
  }

 private:
  class Logger : public LaunchReader {
   public:
    Logger(Inspector& inspector, LaunchOfProcess launch)
        : inspector_(&inspector), launch_(std::move(launch)) {}

    // gdb cannot ask before it is there.
    bool wants(const CoreRecords& /*chunk*/) override { return inspector_->attached_ == launch_.first; }
    void on(const WalkedInstruction& instruction) override {
      inspector_->open_.at(launch_).pipes.add(instruction);
    }
    void finish(const LaunchEnd* /*end*/) override { inspector_->open_.erase(launch_); }

   private:
    Inspector* inspector_;
    LaunchOfProcess launch_;
  };

  Inspector* inspector_;
  const WalkedProcess* process_;
};

Inspector::Inspector(std::vector<DebugStop> stops, pid_t tracer, std::function<void(pid_t)> attach)
    : stops_(std::move(stops)),
      tracer_(tracer),
      attach_(std::move(attach)),
      walker_(stacks_, 0,
              [this](WalkedProcess& process) { return std::make_unique<Reader>(*this, process); }) {}

void Inspector::consume(const Chunk& chunk) {
  if (std::optional<LaunchName> name = namer_.take(chunk)) lastBegun_ = std::move(*name);
  replay_.consume(chunk);
  walker_.consume(chunk);
}

std::string Inspector::answer(std::string_view question) {
  std::istringstream words{std::string(question)};
  std::string subject;
  LaunchOfProcess launch;
  words >> subject >> launch.first >> launch.second;
  if (subject == "launch") return stopsIn(launch);
  if (subject == "stops") return serialise(describeStops(), -1);
  if (subject == "pipes" || subject == "memory") return serialise(inspect(subject, launch, words), -1);
  return "passed\n";  // the pytest plug-in asks here too
}

std::string Inspector::stopsIn(LaunchOfProcess launch) {
  if (!open_.contains(launch) || attached_.value_or(launch.first) != launch.first) return "";
  std::string stops;
  for (size_t i = 0; i < stops_.size(); ++i) {
    if (stops_[i].launch == open_.at(launch).name)
      stops += fmt::format(" {} {} {}", stops_[i].execution.core, stops_[i].execution.epoch, i);
  }
  if (stops.empty()) return "";
  if (!std::exchange(attached_, launch.first)) attach_(static_cast<pid_t>(launch.first));
  return std::to_string(tracer_) + stops;
}

Json Inspector::describeStops() const {
  Json json = Json::array();
  for (const DebugStop& stop : stops_) {
    json.push_back({{"heading", printable(stop.heading)},
                    {"file", visible(fileNameOf(stop.frame.file))},
                    {"line", stop.frame.line},
                    {"function", visible(stop.frame.function)}});
  }
  return json;
}

Json Inspector::inspect(const std::string& subject, LaunchOfProcess launch, std::istream& words) {
  u32 core = 0;
  words >> core;
  LaunchReplay* replay =
      open_.contains(launch) ? replay_.findLaunch(open_.at(launch).process, launch.second) : nullptr;
  if (replay == nullptr || core >= replay->state().context.shape.cores())
    return {
        {"error", "the check has not come to this launch, as it waits for the records of another process"}};
  if (subject == "memory") return describeMemory(replay->state(), core, words);
  return {{"text", open_.at(launch).pipes.describe(core, replay->state().context, replay->findCore(core))}};
}

}  // namespace npusan
