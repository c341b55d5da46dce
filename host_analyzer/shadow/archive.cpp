#include "host_analyzer/shadow/archive.h"

#include <bit>

namespace npusan {
namespace {

// Repeats may stay as long as they take less memory than a quarter of the buffer, up to 32 MiB.
size_t allowanceFor(Range bounds) { return std::clamp<i64>(bounds.size() / 128, 1024, i64{1} << 20U); }

}  // namespace

Archive::Archive(Range bounds) : bounds_(bounds), unsorted_(allowanceFor(bounds)) {}

size_t Archive::PatternHash::operator()(const Series& pattern) const noexcept {
  constexpr u64 kOdd = 0x9E3779B97F4A7C15;
  u64 hash = std::hash<const Publication*>()(pattern.publication.get());
  for (const i64 field : {i64{pattern.actor.stack}, pattern.span.end, pattern.first.runLength(), pattern.step,
                          i64{pattern.epochStep}})
    hash = (hash + field) * kOdd;
  return hash;
}

bool Archive::SamePattern::operator()(const Series& a, const Series& b) const {
  return a.actor.sameInstruction(b.actor) && a.sameManner(b) && a.step == b.step &&
         a.epochStep == b.epochStep && a.publication == b.publication && a.first.sameShape(b.first);
}

Series Archive::Entry::expand() const {
  Series series = pattern->first;
  series.span = {begin, end()};
  series.actor.core = core;
  series.actor.epoch = epoch;
  series.count = count;
  series.first.shift(begin);
  return series;
}

void Archive::add(Series series, bool wanted) {
  Entry entry{series.span.begin, std::exchange(series.actor.core, 0), std::exchange(series.actor.epoch, 0),
              std::exchange(series.count, 1)};
  series.first.shift(-entry.begin);
  series.span = series.first.span();
  if (latestPattern_ == nullptr || !SamePattern()(latestPattern_->first, series))
    latestPattern_ = &*patterns_.try_emplace(std::move(series)).first;
  entry.pattern = latestPattern_;
  ++entry.pattern->second;
  if (unsorted() && !wanted) return addUnsorted(Entry(entry));
  sorted_.insert(entry);
  ++added_;
}

void Archive::add(const Actor& actor, const Manner& manner, const Region& region) {
  const Series* like = latestPattern_ != nullptr ? &latestPattern_->first : nullptr;
  if (!unsorted() || like == nullptr || like->publication || !like->actor.sameInstruction(actor) ||
      !like->sameManner(manner) || !like->first.sameShape(region) || like->step != 0)
    return add(Series(actor, manner, region), false);
  ++latestPattern_->second;
  addUnsorted({region.span().begin, actor.core, actor.epoch, 1, latestPattern_});
}

void Archive::addUnsorted(Entry&& entry) {
  const Entry& added = unsorted_.add(std::move(entry), [this](const Entry& repeated) { release(repeated); });
  if (unsortedBytes_) unsortedBytes_->define(added.region());
}

bool Archive::meetsUnsorted(const Region& region) {
  if (unsorted_.items().empty()) return false;
  if (!unsortedBytes_) {
    unsortedBytes_.emplace(bounds_, false);
    for (const Entry& entry : unsorted_.items()) unsortedBytes_->define(entry.region());
  }
  bool meets = false;
  region.clip(bounds_, [&](const Region& part) { meets = meets || unsortedBytes_->anyDefined(part); });
  return meets;
}

std::vector<Series> Archive::sweep(const Region& region, u32 ofCrowd,
                                   const std::function<bool(Series&)>& visit) {
  if (meetsUnsorted(region)) {
    searched_ = true;
    unsortedBytes_.reset();
    for (const Entry& entry : unsorted_.take()) sorted_.insert(entry);
  }
  std::vector<Series> shortened;
  sorted_.sweep(region, ofCrowd, [&](const Entry& entry) {
    Series series = entry.expand();
    if (!visit(series)) {
      if (series.count == entry.count) return false;
      shortened.push_back(std::move(series));
    }
    release(entry);
    return true;
  });
  return shortened;
}

std::optional<Series> Archive::take(const Actor& actor, i64 begin) {
  std::optional<Series> taken;
  sorted_.sweepAt(begin, Entry::rankOf(actor.stack, actor.core), [&](const Entry& entry) {
    if (taken) return false;
    taken = entry.expand();
    release(entry);
    return true;
  });
  return taken;
}

void Archive::forEach(const std::function<void(const Series&)>& visit) const {
  const auto visitEntry = [&visit](const Entry& entry) { visit(entry.expand()); };
  sorted_.forEach(visitEntry);
  std::ranges::for_each(unsorted_.items(), visitEntry);
}

void Archive::release(const Entry& entry) {
  if (--entry.pattern->second > 0) return;
  if (entry.pattern == latestPattern_) latestPattern_ = nullptr;
  patterns_.erase(patterns_.find(entry.pattern->first));
}

}  // namespace npusan
