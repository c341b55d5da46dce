#include "host_analyzer/trace/walker.h"

#include <fmt/format.h>

#include "host_analyzer/base/words.h"
#include "host_analyzer/trace/dump_reader.h"
#include "host_analyzer/trace/launch_walk.h"
#include "host_analyzer/trace/open_launches.h"

namespace npusan {

void ProcessReader::onAny(const Message& message) {
  std::visit([this](const auto& payload) { on(payload); }, message);
}

std::vector<std::string> Omissions::causes() const {
  std::vector<std::string> all;
  for (const std::optional<std::string>* cause : {&cut, &unknown, &lost}) {
    if (*cause) all.push_back(**cause);
  }
  return all;
}

class Walker::Process {
 public:
  Process(WalkedProcess walked, const OpenReader& open)
      : walked_(std::move(walked)), reader_(open(walked_)) {}

  // False if it skipped records of a kind that this version does not know.
  bool take(const Message& message, LaunchId id) {
    if (const auto* module = std::get_if<ModuleSites>(&message)) walked_.program.add(*module);
    if (const auto* name = std::get_if<InternedName>(&message)) walked_.program.add(*name);
    watchForEnd(message);
    if (const auto* begin = std::get_if<LaunchBegin>(&message)) {
      LaunchWalk& launch = launches_.open(*begin, *begin, id, walked_.program);
      reader_->onAny(message);
      launch.start(*reader_, *begin);
      return true;
    }
    reader_->onAny(message);
    if (const auto* end = std::get_if<LaunchEnd>(&message)) {
      launches_.at(end->launch).finish(end);
      launches_.close(end->launch);
    }
    const auto* records = std::get_if<CoreRecords>(&message);
    return records == nullptr || launches_.at(records->launch).take(*records);
  }

  // Returns its program's name if its records stop before it did.
  std::optional<std::string> finish() {
    for (auto& [number, launch] : launches_.all()) launch.finish(nullptr);
    reader_->finish();
    return (ended_ || finalised_) && launches_.empty() ? std::nullopt : std::optional(walked_.program.name());
  }

 private:
  // A forked rank often ends with _exit, which after aclFinalize loses nothing.
  void watchForEnd(const Message& message) {
    ended_ |= std::holds_alternative<ProcessEnd>(message);
    if (const auto* call = std::get_if<HostCall>(&message)) {
      queued_ += call->stream != 0 ? 1 : 0;
      finalised_ = call->call == "aclFinalize" && queued_ == 0;
    } else if (const auto* task = std::get_if<TaskBegin>(&message)) {
      queued_ -= task->callRecorded && queued_ > 0 ? 1 : 0;
    } else if (const auto* window = std::get_if<RecordingWindow>(&message); window && !window->open) {
      queued_ = 0;
    }
  }

  WalkedProcess walked_;
  std::unique_ptr<ProcessReader> reader_;
  OpenLaunches<LaunchWalk> launches_;
  u64 queued_ = 0;  // tasks that have not begun
  bool finalised_ = false;
  bool ended_ = false;
};

Walker::Walker(Stacks& stacks, u32 run, OpenReader open)
    : stacks_(&stacks), open_(std::move(open)), run_(run) {}

Walker::~Walker() = default;

void Walker::consume(const Chunk& chunk) {
  Arrival arrival = run_.take(chunk);
  if (arrival.gap && !firstGap_) firstGap_ = arrival.gap->cause;
  if (!arrival.message) return;
  if (auto* begin = std::get_if<ProcessBegin>(&*arrival.message)) {
    if (arrival.replaced) retire(*arrival.replaced);
    WalkedProcess walked{arrival.process, chunk.process, Program(std::move(*begin), *stacks_)};
    processes_.emplace(arrival.process, std::make_unique<Process>(std::move(walked), open_));
    return;
  }
  if (const auto* records = std::get_if<CoreRecords>(&*arrival.message))
    lostRecords_ += std::min(records->lost, ~lostRecords_);
  skippedRecords_ |= !processes_.at(arrival.process)->take(*arrival.message, arrival.launch);
}

void Walker::retire(u32 number) {
  std::optional<std::string> program = processes_.extract(number).mapped()->finish();
  if (!cutShort_) cutShort_ = std::move(program);
}

Omissions Walker::finish(const std::string& name, std::optional<std::string> damage) {
  while (!processes_.empty()) retire(processes_.begin()->first);
  Omissions omissions{.lostRecords = lostRecords_};
  if (damage) {
    omissions.cut = std::move(damage);
  } else if (fatalSignal() != 0) {
    omissions.cut = fmt::format("{} is of a program that signal {} killed", name, fatalSignal());
  } else if (cutShort_ || !run_.end()) {
    omissions.cut = fmt::format("{} stops before the end of {}", name, cutShort_.value_or("the run"));
  } else if (firstGap_) {
    omissions.cut = fmt::format("{} is of an incomplete run: {}", name, *firstGap_);
  }
  if (run_.skippedChunks() || skippedRecords_) {
    omissions.unknown = fmt::format("{} has {} of a kind that this version of npusan does not know", name,
                                    run_.skippedChunks() ? "chunks" : "records");
  }
  if (lostRecords_ > 0)
    omissions.lost =
        fmt::format("{} lacks {} that did not fit the ring", name, counted(lostRecords_, "record"));
  return omissions;
}

Omissions walkDump(const std::string& path, Stacks& stacks, u32 run, OpenReader open) {
  Walker walker(stacks, run, std::move(open));
  return walker.finish(path, readDump(path, [&walker](const Chunk& chunk) { walker.consume(chunk); }));
}

}  // namespace npusan
