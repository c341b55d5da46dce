#include "host_analyzer/shadow/archive.h"

#include <bit>

namespace npusan {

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

void Archive::add(Series series) {
  const Range span = series.span;
  Entry entry{span.begin, std::exchange(series.actor.core, 0), std::exchange(series.actor.epoch, 0),
              std::exchange(series.count, 1)};
  series.first.shift(-span.begin);
  series.span = series.first.span();
  entry.pattern = &*patterns_.try_emplace(std::move(series)).first;
  ++entry.pattern->second;
  // Powers of 4 keep the shelves few.
  shelves_[i64{1} << roundUp(std::bit_width(static_cast<u64>(span.size() - 1)), 2)].insert(entry);
}

std::vector<Series> Archive::sweep(Range range, const std::function<bool(Series&)>& visit) {
  std::vector<Series> shortened;
  for (auto& [widest, shelf] : shelves_) {
    shelf.sweep(Entry::keyOf(range.begin - widest + 1, 0), Entry::keyOf(range.end - 1, ~0U),
                [&](const Entry& entry) {
                  if (entry.end() <= range.begin) return false;
                  Series series = entry.expand();
                  if (!visit(series)) {
                    if (series.count == entry.count) return false;
                    shortened.push_back(std::move(series));
                  }
                  release(entry);
                  return true;
                });
  }
  return shortened;
}

std::optional<Series> Archive::take(const Actor& actor, i64 begin) {
  std::optional<Series> taken;
  const __int128 key = Entry::keyOf(begin, actor.core);
  for (auto& [widest, shelf] : shelves_) {
    shelf.sweep(key, key, [&](const Entry& entry) {
      if (taken || entry.pattern->first.actor.stack != actor.stack) return false;
      taken = entry.expand();
      release(entry);
      return true;
    });
  }
  return taken;
}

void Archive::forEach(const std::function<void(const Series&)>& visit) const {
  for (const auto& [widest, shelf] : shelves_)
    shelf.forEach([&visit](const Entry& entry) { visit(entry.expand()); });
}

void Archive::release(const Entry& entry) {
  if (--entry.pattern->second == 0) patterns_.erase(patterns_.find(entry.pattern->first));
}

}  // namespace npusan
