#include "host_analyzer/timeline/trace.h"

#include <fmt/format.h>

#include <algorithm>

namespace npusan::timeline {

TrackId Trace::track(const Heading& group, const Heading& track) {
  auto& tracks = groups_.try_emplace(group.order, Group{group}).first->second.tracks;
  const auto [entry, added] = tracks.try_emplace(track.order, track.name, tracks_);
  if (added) ++tracks_;
  return entry->second.second;
}

Label Trace::kept(Label label) {
  const std::string_view name = label.name.substr(0, kMaxNameBytes);
  const auto known = names_.find(name);
  label.name = known != names_.end() ? *known : *names_.emplace(name).first;
  return label;
}

SliceId Trace::add(TrackId track, StepId step, Label label) {
  slices_.push_back({track, step, step, kept(std::move(label))});
  return slices_.size() - 1;
}

void Trace::confine(SliceId slice, Ticks offset, Ticks length) {
  slices_[slice].offset = offset;
  slices_[slice].length = length;
}

Ticks Trace::endOf(SliceId slice) const {
  const Ticks length = slices_[slice].length;
  return length != 0 ? startOf(slice) + length : steps_.end(slices_[slice].last);
}

u64 Trace::addArrow(SliceId from, SliceId to, std::string_view kind) {
  arrows_.push_back({from, to, kind});
  return arrows_.size();
}

u64 Trace::connect(SliceId from, SliceId to, std::string_view kind) {
  steps_.order(slices_[from].last, slices_[to].first);
  return addArrow(from, to, kind);
}

void Trace::mark(SliceId slice, std::optional<TrackId> track, Label label) {
  markers_.push_back({slice, track ? *track : slices_[slice].track, kept(std::move(label))});
}

void Trace::settle() {
  end_ = steps_.solve();
  const auto backwards =
      std::ranges::count_if(arrows_, [this](const Arrow& arrow) { return !pointsForwards(arrow); });
  if (backwards > 0)
    note(fmt::format("waits form a circle, so not every arrow is drawn ({} left out)", backwards));

  const StepId whole = steps_.add(end_ + 1);
  for (size_t i = 0; i < notes_.size(); ++i)
    add(track(summary(), {{1, i}, "Note"}), whole, {notes_[i], "note"});
}

}  // namespace npusan::timeline
