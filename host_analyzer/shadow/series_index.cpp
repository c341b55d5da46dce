#include "host_analyzer/shadow/series_index.h"

#include "host_analyzer/shadow/archive.h"

namespace npusan {

struct SeriesIndex::Older {
  struct Interrupted {
    Range span;
    Epoch epoch = 0;
  };
  static u64 keyOf(const Actor& actor) { return u64{actor.core} << 32U | actor.stack; }

  explicit Older(Range bounds) : archive(bounds) {}

  Archive archive;
  // For each core and stack, the newest series that had to make room for another core's. Cores
  // that take turns would otherwise never get to continue theirs.
  std::unordered_map<u64, Interrupted> interrupted;
};

SeriesIndex::SeriesIndex(Range bounds) : bounds_(bounds) {}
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
  firstLines_[slot] = firstLineOf(series.span);
  lastLines_[slot] = lastLineOf(series.span);
  stacks_[slot] = series.actor.stack;
  return series;
}

void SeriesIndex::insert(Series series) {
  const u32 core = series.actor.core;
  emplace(core, std::move(series));
}

void SeriesIndex::addAll(const Series& series) {
  for (u32 left = slotsOf(series.actor.stack); left != 0; left &= left - 1) {
    const int slot = std::countr_zero(left);
    Series& known = recent_[slot];
    if (known.count == 1 || known.step != series.step || known.epochStep != series.epochStep ||
        !known.extend(series.actor, series, series.first, nullptr))
      continue;
    known.count += series.count - 1;
    known.span.end = series.span.end;
    lastLines_[slot] = lastLineOf(series.span);
    return;
  }
  insert(series);
}

void SeriesIndex::begin(const Actor& actor, const Manner& manner, const Region& region,
                        const Clock* published) {
  if (older_ && resume(actor, manner, region, published)) {
    begunInARow_ = 0;
    return;
  }
  ++begunInARow_;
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
  if (!older_) older_ = std::make_unique<Older>(bounds_);
  const u32 slot = nextToAge_++ % kRecent;
  Series& aged = recent_[slot];
  const bool interrupted = aged.actor.core != core;
  if (interrupted) {
    Older::Interrupted& newest = older_->interrupted[Older::keyOf(aged.actor)];
    if (aged.actor.epoch >= newest.epoch) newest = {aged.span, aged.actor.epoch};
  }
  const Range span = aged.span;
  older_->archive.add(std::move(aged), interrupted);
  noteArchived(span);
  live_ &= ~(1U << slot);
}

void SeriesIndex::addScattered(const Actor& actor, const Manner& manner, const Region& region) {
  ++begunInARow_;
  older_->archive.add(actor, manner, region);
  noteArchived(region.span());
}

void SeriesIndex::noteArchived(Range span) {
  archived_ = {std::min(archived_.begin, span.begin), std::max(archived_.end, span.end)};
  unsorted_ = older_->archive.unsorted();
}

void SeriesIndex::sweepArchive(const Region& region, const std::function<bool(Series&)>& visit) {
  for (Series& shortened : older_->archive.sweep(region, ofCrowd_, visit)) insert(std::move(shortened));
  unsorted_ = older_->archive.unsorted();
}

void SeriesIndex::recall(const Actor& actor, i64 begin) {
  if (std::optional<Series> own = older_->archive.take(actor, begin)) insert(*std::move(own));
}

i64 SeriesIndex::clearUntil(i64 from, const Series& except) const {
  const bool onlyReads = unsorted_ && except.mode == Mode::Read && recent_.front().mode == Mode::Read;
  i64 limit = archived_.end > from && !onlyReads ? archived_.begin : Region::kFar;
  for (u32 left = live_; left != 0; left &= left - 1) {
    const Series& series = recent_[std::countr_zero(left)];
    if (&series != &except && series.span.end > from) limit = std::min(limit, series.span.begin);
  }
  return limit;
}

void SeriesIndex::forEach(const std::function<void(const Series&)>& visit) const {
  for (u32 left = live_; left != 0; left &= left - 1) visit(recent_[std::countr_zero(left)]);
  if (older_) older_->archive.forEach(visit);
}

}  // namespace npusan
