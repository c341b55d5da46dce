// Small items in the order of their key(), kept in short arrays: a tree node for each item would
// take more room than the item. An array is searched from its start, which waits less for memory than
// bisecting it does.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

// What a sweep does with an item. Stop keeps it, and ends the sweep.
enum class Swept : u8 { Keep, Erase, Stop };

template <class Item>
class SortedList {
 public:
  using Key = decltype(std::declval<Item>().key());

  // After the items that have the same key.
  void insert(Item item) {
    auto leaf = leaves_.upper_bound(item.key());
    if (leaf == leaves_.begin()) {
      leaf = lowerFirstKey(item.key());
    } else {
      --leaf;
    }
    std::vector<Item>& items = leaf->second;
    // Doubling would leave a third of all room unused.
    if (items.size() == items.capacity()) items.reserve(items.size() + kGrowth);
    const auto place =
        std::ranges::find_if(items, [key = item.key()](const Item& old) { return old.key() > key; });
    items.insert(place, std::move(item));
    if (items.size() < kLeafItems) return;
    const auto middle = items.begin() + kLeafItems / 2;
    leaves_.emplace_hint(std::next(leaf), middle->key(), std::vector<Item>(middle, items.end()));
    items = std::vector<Item>(items.begin(), middle);
  }

  // Calls `visit` on the items from key `first` to key `last`. False if it has stopped the sweep.
  template <class Visitor>
  bool sweep(const Key& first, const Key& last, Visitor&& visit) {
    auto leaf = leafBefore(first);
    Swept swept = Swept::Keep;
    while (swept != Swept::Stop && leaf != leaves_.end() && leaf->first <= last) {
      std::vector<Item>& items = leaf->second;
      auto kept = std::ranges::find_if(items, [&first](const Item& item) { return item.key() >= first; });
      auto item = kept;
      for (; item != items.end() && item->key() <= last; ++item) {
        swept = visit(std::as_const(*item));
        if (swept == Swept::Stop) break;
        if (swept == Swept::Keep && kept++ != item) *std::prev(kept) = std::move(*item);
      }
      items.erase(kept, item);
      if (items.empty()) latest_.reset();
      leaf = items.empty() ? leaves_.erase(leaf) : std::next(leaf);
    }
    return swept != Swept::Stop;
  }

  template <class Visitor>
  void forEach(Visitor&& visit) const {
    for (const auto& [key, items] : leaves_) std::ranges::for_each(items, std::ref(visit));
  }

 private:
  static constexpr size_t kLeafItems = 64;
  static constexpr size_t kGrowth = 8;

  using Leaves = std::pmr::multimap<Key, std::vector<Item>>;

  // The last one whose key is lower, or else the first. One access often makes several sweeps.
  Leaves::iterator leafBefore(const Key& key) {
    if (latest_ && (*latest_)->first < key && (*latest_)->second.back().key() >= key) return *latest_;
    auto leaf = leaves_.lower_bound(key);
    if (leaf != leaves_.begin()) latest_ = --leaf;
    return leaf;
  }

  Leaves::iterator lowerFirstKey(const Key& key) {
    latest_.reset();
    if (leaves_.empty()) return leaves_.emplace(key, std::vector<Item>());
    auto node = leaves_.extract(leaves_.begin());
    node.key() = key;
    return leaves_.insert(std::move(node));
  }

  // Keeps the tree's nodes together, where the leaves would spread them over many pages.
  std::pmr::unsynchronized_pool_resource nodes_;
  // A leaf's key is at most those of its items, and at least those of the items before them.
  Leaves leaves_{&nodes_};
  std::optional<typename Leaves::iterator> latest_;
};

}  // namespace npusan
