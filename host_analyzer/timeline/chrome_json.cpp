// Writes a Trace in the JSON form of Chrome's trace events.
#include <fmt/ranges.h>

#include "host_analyzer/base/words.h"
#include "host_analyzer/report/json.h"
#include "host_analyzer/timeline/trace.h"

namespace npusan::timeline {
namespace {

// A viewer gives an arrow to the innermost slice at its time. Arrows and markers lie inside a tick, and
// apart, so that this never depends on how it orders events of equal times.
constexpr u64 kMicrosecondsPerTick = 10;
constexpr u64 kMarkerOffset = 2;
constexpr u64 kArrowOffset = 5;

constexpr size_t kPieceBytes = size_t{1} << 16U;

std::string jsonText(std::string_view text) { return Json(printable(text)).dump(); }

}  // namespace

Args& Args::addJson(std::string_view key, std::string_view value) {
  fmt::format_to(std::back_inserter(json_), R"({}"{}":{})", json_.empty() ? "" : ",", key, value);
  return *this;
}

Args& Args::add(std::string_view key, std::string_view text) { return addJson(key, jsonText(text)); }
Args& Args::add(std::string_view key, u64 number) { return addJson(key, fmt::to_string(number)); }
Args& Args::addHex(std::string_view key, u64 number) { return add(key, fmt::format("{:#x}", number)); }

Args& Args::add(std::string_view key, const std::vector<u32>& numbers) {
  return addJson(key, fmt::format("[{}]", fmt::join(numbers, ",")));
}

Args& Args::append(const Args& more) {
  json_ += (json_.empty() || more.json_.empty() ? "" : ",") + more.json_;
  return *this;
}

class Trace::Writer {
 public:
  Writer(const Trace& trace, const std::function<void(std::string_view)>& sink)
      : trace_(&trace), sink_(&sink), places_(trace.tracks_) {}

  void write() {
    piece_ = R"({"traceEvents":[)";
    for (const auto& [order, group] : trace_->groups_) writeGroup(group);
    for (SliceId slice = 0; slice < trace_->slices_.size(); ++slice) writeSlice(slice);
    for (u64 id = 1; id <= trace_->arrows_.size(); ++id) writeArrow(id, trace_->arrows_[id - 1]);
    for (const Marker& marker : trace_->markers_) writeMarker(marker);
    Json notes = Json::array();
    for (const std::string& note : trace_->notes_) notes.push_back(printable(note));
    const Json about = {{"version", "npusan " NPUSAN_VERSION}, {"times", "logical"}, {"notes", notes}};
    (*sink_)(fmt::format("{}\n],\"otherData\":{}}}\n", piece_, about.dump()));
  }

 private:
  struct Place {
    u32 pid;
    u32 tid;
  };

  void writeEvent(char phase, std::string_view name, Place place, std::string_view rest) {
    fmt::format_to(std::back_inserter(piece_), R"({}{{"ph":"{}","name":{},"pid":{},"tid":{},{}}})",
                   std::exchange(separator_, ",\n"), phase, jsonText(name), place.pid, place.tid, rest);
    if (piece_.size() >= kPieceBytes) (*sink_)(std::exchange(piece_, {}));
  }

  void writeMetadata(std::string_view name, Place place, const Args& args) {
    writeEvent('M', name, place, fmt::format(R"("args":{{{}}})", args.json()));
  }

  // Perfetto takes a tid to be unique in the whole trace, and sorts by it.
  void writeGroup(const Group& group) {
    const Place process = {++lastId_, 0};
    writeMetadata("process_name", process, Args().add("name", group.heading.name));
    writeMetadata("process_sort_index", process, Args().add("sort_index", process.pid));
    if (!group.heading.subtitle.empty())
      writeMetadata("process_labels", process, Args().add("labels", group.heading.subtitle));
    for (const auto& [order, track] : group.tracks) {
      const Place thread = places_[track.second] = {process.pid, ++lastId_};
      writeMetadata("thread_name", thread, Args().add("name", track.first));
      writeMetadata("thread_sort_index", thread, Args().add("sort_index", thread.tid));
    }
  }

  std::string membersOf(const Label& label) const {
    const Stacks& stacks = *trace_->stacks_;
    Args args = label.args;
    if (label.stack != kNoStack) args.add("at", lineOf(stacks.top(stacks.userPart(label.stack))));
    return fmt::format(R"("cat":"{}","args":{{{}}})", label.category, args.json());
  }

  void writeSlice(SliceId id) {
    const Slice& slice = trace_->slices_[id];
    const Ticks start = trace_->startOf(id);
    writeEvent('X', slice.label.name, places_[slice.track],
               fmt::format(R"("ts":{},"dur":{},{})", start * kMicrosecondsPerTick,
                           (trace_->endOf(id) - start) * kMicrosecondsPerTick, membersOf(slice.label)));
  }

  void writeArrow(u64 id, const Arrow& arrow) {
    if (!trace_->pointsForwards(arrow)) return;
    const std::string name =
        arrow.kind == kHostToDevice ? fmt::format("{}{}", arrow.kind, id) : std::string(arrow.kind);
    const auto members = [&](Ticks tick) {
      return fmt::format(R"("ts":{},"cat":"{}","id":{})", tick * kMicrosecondsPerTick + kArrowOffset,
                         arrow.kind, id);
    };
    writeEvent('s', name, places_[trace_->slices_[arrow.from].track], members(trace_->endOf(arrow.from) - 1));
    writeEvent('f', name, places_[trace_->slices_[arrow.to].track],
               members(trace_->startOf(arrow.to)) + R"(,"bp":"e")");
  }

  void writeMarker(const Marker& marker) {
    const Ticks tick = marker.slice == kNoSlice ? trace_->end_ : trace_->startOf(marker.slice);
    writeEvent('i', marker.label.name, places_[marker.track],
               fmt::format(R"("ts":{},"s":"t",{})", tick * kMicrosecondsPerTick + kMarkerOffset,
                           membersOf(marker.label)));
  }

  const Trace* trace_;
  const std::function<void(std::string_view)>* sink_;
  std::vector<Place> places_;  // by TrackId
  u32 lastId_ = 0;
  std::string piece_;
  std::string_view separator_ = "\n";
};

void Trace::write(const std::function<void(std::string_view)>& sink) const { Writer(*this, sink).write(); }

}  // namespace npusan::timeline
