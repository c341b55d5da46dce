// Small items in the order of their key(), kept in short arrays: a tree node for each item would
// take more room than the item. An array is searched from its start, which waits less for memory than
// bisecting it does.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory_resource>
#include <utility>
#include <vector>

namespace npusan {

template <class Item>
class SortedList {
 public:
  using Key = decltype(std::declval<Item>().key());

  // After the items that have the same key.
  void insert(const Item& item) {
    auto leaf = leaves_.upper_bound(item.key());
    if (leaf == leaves_.begin()) {
      leaf = lowerFirstKey(item.key());
    } else {
      --leaf;
    }
    std::vector<Item>& items = leaf->second;
    // Doubling would leave a third of all room unused.
    if (items.size() == items.capacity()) items.reserve(items.size() + kGrowth);
    items.insert(std::ranges::find_if(items, [&item](const Item& old) { return old.key() > item.key(); }),
                 item);
    if (items.size() < kLeafItems) return;
    const auto middle = items.begin() + kLeafItems / 2;
    leaves_.emplace_hint(std::next(leaf), middle->key(), std::vector<Item>(middle, items.end()));
    items = std::vector<Item>(items.begin(), middle);
  }

  // Calls `visit` on the items from key `first` to key `last`, and erases those for which it returns true.
  template <class Visitor>
  void sweep(const Key& first, const Key& last, Visitor&& visit) {
    auto leaf = leaves_.lower_bound(first);
    if (leaf != leaves_.begin()) --leaf;
    while (leaf != leaves_.end() && leaf->first <= last) {
      std::vector<Item>& items = leaf->second;
      auto kept = std::ranges::find_if(items, [&first](const Item& item) { return item.key() >= first; });
      auto item = kept;
      for (; item != items.end() && item->key() <= last; ++item) {
        if (!visit(std::as_const(*item))) *kept++ = *item;
      }
      items.erase(kept, item);
      leaf = items.empty() ? leaves_.erase(leaf) : std::next(leaf);
    }
  }

  template <class Visitor>
  void forEach(Visitor&& visit) const {
    for (const auto& [key, items] : leaves_) std::ranges::for_each(items, std::ref(visit));
  }

 private:
  static constexpr size_t kLeafItems = 96;
  static constexpr size_t kGrowth = 8;

  using Leaves = std::pmr::multimap<Key, std::vector<Item>>;

  Leaves::iterator lowerFirstKey(const Key& key) {
    if (leaves_.empty()) return leaves_.emplace(key, std::vector<Item>());
    auto node = leaves_.extract(leaves_.begin());
    node.key() = key;
    return leaves_.insert(std::move(node));
  }

  // Keeps the tree's nodes together, where the leaves would spread them over many pages.
  std::pmr::unsynchronized_pool_resource nodes_;
  // A leaf's key is at most those of its items, and at least those of the items before them.
  Leaves leaves_{&nodes_};
};

}  // namespace npusan
