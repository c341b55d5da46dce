// What a timeline shows: slices on tracks, arrows between slices, markers and notes.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "host_analyzer/base/stacks.h"
#include "host_analyzer/timeline/precedence.h"

namespace npusan::timeline {

using TrackId = u32;
using SliceId = u32;
constexpr SliceId kNoSlice = ~0U;

// The members of a JSON object, already as text.
class Args {
 public:
  Args& add(std::string_view key, std::string_view text);
  Args& add(std::string_view key, u64 number);
  Args& add(std::string_view key, const std::vector<u32>& numbers);
  // As text, because a viewer would round a number of 64 bits.
  Args& addHex(std::string_view key, u64 number);
  Args& append(const Args& more);

  const std::string& json() const { return json_; }

 private:
  Args& addJson(std::string_view key, std::string_view value);

  std::string json_;
};

struct Label {
  std::string_view name;
  const char* category;
  StackId stack = kNoStack;
  Args args;
};

// A group of tracks, or a track within its group. Those with equal orders are the same one.
struct Heading {
  std::array<u64, 3> order;
  std::string name;
  std::string subtitle;
};

class Trace {
 public:
  // The vendor's name for the arrow from a call to its task.
  static constexpr std::string_view kHostToDevice = "HostToDevice";

  explicit Trace(const Stacks& stacks) : stacks_(&stacks) {}

  Precedence& steps() { return steps_; }
  TrackId track(const Heading& group, const Heading& track);

  // A slice lasts as long as its step, until it is stretched or confined.
  SliceId add(TrackId track, StepId step, Label label);
  void stretch(SliceId slice, StepId to) { slices_[slice].last = to; }
  void confine(SliceId slice, Ticks offset, Ticks length);
  Label& label(SliceId slice) { return slices_[slice].label; }

  // From the end of one slice to the start of another. Returns the arrow's id.
  u64 addArrow(SliceId from, SliceId to, std::string_view kind);
  // The same, and makes the second wait for the first.
  u64 connect(SliceId from, SliceId to, std::string_view kind);

  // At the start of `slice`, and on its track unless another is given. With no slice, at the trace's end.
  void mark(SliceId slice, std::optional<TrackId> track, Label label);

  // A banner across the top of the trace.
  void note(std::string text) { notes_.push_back(std::move(text)); }
  const std::vector<std::string>& notes() const { return notes_; }

  // Fixes the times, after which the trace can only be written.
  void settle();
  // As Chrome's trace events, a piece at a time.
  void write(const std::function<void(std::string_view)>& sink) const;

  // npusan's own tracks, which come first.
  static Heading summary() { return {{}, "npusan (times are logical, not measured)"}; }

 private:
  class Writer;

  struct Group {
    Heading heading;
    std::map<std::array<u64, 3>, std::pair<std::string, TrackId>> tracks;
  };
  struct Slice {
    TrackId track;
    StepId first;
    StepId last;
    Label label;
    Ticks offset = 0;
    Ticks length = 0;  // 0 unless confined
  };
  struct Arrow {
    SliceId from;
    SliceId to;
    std::string_view kind;
  };
  struct Marker {
    SliceId slice;
    TrackId track;
    Label label;
  };

  Label kept(Label label);
  Ticks startOf(SliceId slice) const { return steps_.start(slices_[slice].first) + slices_[slice].offset; }
  Ticks endOf(SliceId slice) const;
  bool pointsForwards(const Arrow& arrow) const { return endOf(arrow.from) <= startOf(arrow.to); }

  const Stacks* stacks_;
  Precedence steps_;
  std::map<std::array<u64, 3>, Group> groups_;
  TrackId tracks_ = 0;
  std::set<std::string, std::less<>> names_;
  std::deque<Slice> slices_;
  std::deque<Arrow> arrows_;
  std::vector<Marker> markers_;
  std::vector<std::string> notes_;
  Ticks end_ = 0;
};

// A name is repeated wherever it is used, so only this much of it is shown.
constexpr size_t kMaxNameBytes = 1024;

}  // namespace npusan::timeline
