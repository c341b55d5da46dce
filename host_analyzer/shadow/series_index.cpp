#include "host_analyzer/shadow/series_index.h"

#include "host_analyzer/shadow/archive.h"

namespace npusan {

struct SeriesIndex::Older {
  struct Interrupted {
    Range span;
    Epoch epoch = 0;
  };
  static u64 keyOf(const Actor& actor) { return u64{actor.core} << 32U | actor.stack; }

  Archive archive;
  // For each core and stack, the newest series that had to make room for another core's. Cores
  // that take turns would otherwise never get to continue theirs.
  std::unordered_map<u64, Interrupted> interrupted;
};

SeriesIndex::SeriesIndex() = default;
SeriesIndex::~SeriesIndex() = default;

template <class... Arguments>
Series& SeriesIndex::emplace(u32 core, Arguments&&... arguments) {
  if (std::popcount(live_) == kRecent) age(core);
  const size_t slot = std::countr_one(live_);
  if (slot == recent_.size()) {
    recent_.emplace_back(std::forward<Arguments>(arguments)...);
  } else {
    std::destroy_at(&recent_[slot]);
    std::construct_at(&recent_[slot], std::forward<Arguments>(arguments)...);
  }
  Series& series = recent_[slot];
  live_ |= 1U << slot;
  begins_[slot] = series.span.begin;
  ends_[slot] = series.span.end;
  stacks_[slot] = series.actor.stack;
  return series;
}

void SeriesIndex::insert(Series series) {
  const u32 core = series.actor.core;
  emplace(core, std::move(series));
}

void SeriesIndex::begin(const Actor& actor, const Manner& manner, const Region& region,
                        const Clock* published) {
  if (older_ && resume(actor, manner, region, published)) return;
  Series& series = emplace(actor.core, actor, manner, region);
  if (published != nullptr) series.publication = std::make_shared<Publication>(*published);
}

bool SeriesIndex::resume(const Actor& actor, const Manner& manner, const Region& region,
                         const Clock* published) {
  const auto interrupted = older_->interrupted.find(Older::keyOf(actor));
  if (interrupted == older_->interrupted.end()) return false;
  const Range span = interrupted->second.span;
  if (!Range{span.begin + 1, span.end + region.span().size() + 1}.contains(region.span().begin)) return false;
  std::optional<Series> series = older_->archive.take(actor, span.begin);
  if (!series) return false;
  const bool continued = series->extend(actor, manner, region, published);
  insert(*std::move(series));
  return continued;
}

// Makes room for a series of `core`.
void SeriesIndex::age(u32 core) {
  if (!older_) older_ = std::make_unique<Older>();
  const u32 slot = nextToAge_++ % kRecent;
  Series& aged = recent_[slot];
  if (aged.actor.core != core) {
    Older::Interrupted& newest = older_->interrupted[Older::keyOf(aged.actor)];
    if (aged.actor.epoch >= newest.epoch) newest = {aged.span, aged.actor.epoch};
  }
  archived_ = {std::min(archived_.begin, aged.span.begin), std::max(archived_.end, aged.span.end)};
  older_->archive.add(std::move(aged));
  live_ &= ~(1U << slot);
}

void SeriesIndex::sweepArchive(Range range, const std::function<bool(Series&)>& visit) {
  for (Series& shortened : older_->archive.sweep(range, visit)) insert(std::move(shortened));
}

void SeriesIndex::recall(const Actor& actor, i64 begin) {
  if (std::optional<Series> own = older_->archive.take(actor, begin)) insert(*std::move(own));
}

i64 SeriesIndex::clearUntil(i64 from, const Series& except) const {
  i64 limit = archived_.end > from ? archived_.begin : Region::kFar;
  for (u32 left = slotsMeeting({from, limit}); left != 0; left &= left - 1) {
    const Series& series = recent_[std::countr_zero(left)];
    if (&series != &except) limit = std::min(limit, series.span.begin);
  }
  return limit;
}

void SeriesIndex::forEach(const std::function<void(const Series&)>& visit) const {
  for (u32 left = live_; left != 0; left &= left - 1) visit(recent_[std::countr_zero(left)]);
  if (older_) older_->archive.forEach(visit);
}

}  // namespace npusan
