// Finds items by the bytes that they hold. Items of about one size share a shelf, on which they lie in the
// order of their addresses. Tall and narrow ones, such as the tiles of a matrix, lie column by column
// instead, as their spans would meet those of all their neighbours.
#pragma once

#include <limits>

#include "host_analyzer/base/region.h"
#include "host_analyzer/shadow/sorted_list.h"

namespace npusan {

// Which items a shelf takes, and where it puts them.
struct ShelfLayout {
  i64 widest = 0;  // a bound on the size of their spans
  i64 pitch = 0;   // of the rows of their matrix, or 0
  i64 width = 0;   // a bound on the bytes that they span in a row

  static ShelfLayout of(const Region& region, bool byColumns);
  auto operator<=>(const ShelfLayout&) const = default;

  i64 placeOf(i64 begin) const { return pitch == 0 ? begin : placeOf(begin / pitch, begin % pitch); }
  // Visits disjoint ranges of places, which hold every item that has a byte of `region`. There are hardly
  // more of them than `items`.
  void forEachPlaceNear(const Region& region, i64 items, const std::function<void(Range)>& visit) const;

 private:
  // The rows are cut into bands as high as an item can be.
  i64 bandRows() const { return widest / pitch + 1; }
  i64 placeOf(i64 row, i64 column) const {
    return (row / bandRows() * pitch + column) * bandRows() + row % bandRows();
  }
};

// The items that begin at one address and have the same upper half of rank() are a crowd.
constexpr u32 kWholeCrowd = std::numeric_limits<u32>::max();

// An Item has a `begin`, an end(), a region(), and a rank() that orders those with one `begin`.
template <class Item>
class Shelves {
 public:
  // First sweeps, with `displaces`, the items of the same size, address and rank.
  template <class Visitor>
  void insert(Item item, const Visitor& displaces) {
    auto& [layout, shelf] = shelfFor(item.region());
    const Key key = keyOf(layout.placeOf(item.begin), item.rank());
    if constexpr (!std::is_null_pointer_v<Visitor>)
      shelf.items.sweep(key, key, [&](const Stored& old) { return displaces(item, old.item); });
    shelf.items.insert({layout.placeOf(item.begin), item.rank(), std::move(item)});
    ++shelf.inserted;
  }
  void insert(Item item) { insert(std::move(item), nullptr); }

  // Calls `erases` on each item that has a byte of `region`, and on some others whose span meets its span.
  // In each crowd it stops after the first `ofCrowd` that have such a byte and stay.
  template <class Visitor>
  void sweep(const Region& region, u32 ofCrowd, const Visitor& erases) {
    for (auto& [layout, shelf] : shelves_) {
      const auto sweepPlaces = [&, &items = shelf.items](Range places) {
        Key crowd = -1;
        u32 kept = 0;
        const auto visit = [&](const Stored& stored) {
          if (std::exchange(crowd, stored.key() >> 32U) != crowd) kept = 0;
          if (kept == ofCrowd) return Swept::Stop;
          const Item& item = stored.item;
          if (!region.span().meets({item.begin, item.end()})) return Swept::Keep;
          if (erases(item)) return Swept::Erase;
          if (ofCrowd != kWholeCrowd && item.region().overlap(region)) ++kept;
          return Swept::Keep;
        };
        for (Key first = keyOf(places.begin, 0); !items.sweep(first, keyOf(places.end, 0) - 1, visit);)
          first = (crowd + 1) << 32U;
      };
      layout.forEachPlaceNear(region, shelf.inserted, std::cref(sweepPlaces));
    }
  }

  // Calls `erases` on each item with this address and rank.
  template <class Visitor>
  void sweepAt(i64 begin, u64 rank, const Visitor& erases) {
    for (auto& [layout, shelf] : shelves_) {
      const Key key = keyOf(layout.placeOf(begin), rank);
      shelf.items.sweep(
          key, key, [&](const Stored& stored) { return erases(stored.item) ? Swept::Erase : Swept::Keep; });
    }
  }

  template <class Visitor>
  void forEach(const Visitor& visit) const {
    for (const auto& [layout, shelf] : shelves_)
      shelf.items.forEach([&visit](const Stored& stored) { visit(stored.item); });
  }

 private:
  // Each search looks at every shelf, so further pitches get none of their own.
  static constexpr size_t kMaxShelves = 32;

  using Key = __int128;
  static Key keyOf(i64 place, u64 rank) { return static_cast<Key>(place) << 64U | rank; }

  struct Stored {
    i64 place;
    u64 rank;
    Item item;

    Key key() const { return keyOf(place, rank); }
  };
  struct Shelf {
    SortedList<Stored> items;
    i64 inserted = 0;
  };

  auto& shelfFor(const Region& region) {
    const ShelfLayout layout = ShelfLayout::of(region, true);
    const bool fits = shelves_.size() < kMaxShelves || shelves_.contains(layout);
    return *shelves_.try_emplace(fits ? layout : ShelfLayout::of(region, false)).first;
  }

  std::map<ShelfLayout, Shelf> shelves_;
};

}  // namespace npusan
