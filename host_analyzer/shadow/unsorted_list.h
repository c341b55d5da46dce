// Items that nothing has asked for yet, in the order in which they came. Most histories are never searched,
// and sorting them would be most of their cost. Repeats are dropped each time that the list has doubled.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

// An item takes the place of an earlier one that has the same hash(), and that it repeats().
template <class Item>
class UnsortedList {
 public:
  // Up to this many items stay, even if they are repeated.
  explicit UnsortedList(size_t allowance) : limit_(allowance) {}

  // Calls `forget` on the items that it drops.
  template <class Visitor>
  [[gnu::always_inline]] Item& add(Item&& item, const Visitor& forget) {
    if (items_.size() == limit_) [[unlikely]]
      dropRepeated(forget);
    // Room that is never used costs nothing, and growing would touch each page twice.
    if (items_.size() == kLongList) items_.reserve(limit_);
    [[clang::always_inline]] return items_.emplace_back(std::move(item));
  }

  const std::vector<Item>& items() const { return items_; }
  std::vector<Item> take() { return std::exchange(items_, {}); }

 private:
  static constexpr size_t kLongList = 4096;

  // From the newest item back, those that stay move to the end and enter a table with open addressing.
  template <class Visitor>
  [[gnu::noinline]] void dropRepeated(const Visitor& forget) {
    struct Slot {
      u32 hash;
      u32 place;  // 1 + the item's index
    };
    constexpr size_t kLookAhead = 16;
    const int bits = std::bit_width(items_.size() + items_.size() / 2);
    std::vector<Slot> table(size_t{1} << bits);
    const auto hashAt = [this](size_t index) { return items_[index].hash() * 0x9E3779B97F4A7C15; };
    size_t kept = items_.size();
    for (size_t index = kept; index-- > 0;) {
      if (index >= kLookAhead) __builtin_prefetch(&table[hashAt(index - kLookAhead) >> (64 - bits)]);
      const u64 hash = hashAt(index);
      const auto check = static_cast<u32>(hash >> 16U);
      size_t slot = hash >> (64 - bits);
      while (table[slot].place != 0 &&
             !(table[slot].hash == check && items_[table[slot].place - 1].repeats(items_[index])))
        slot = (slot + 1) & (table.size() - 1);
      if (table[slot].place != 0) {
        forget(items_[index]);
        continue;
      }
      table[slot] = {check, static_cast<u32>(kept)};
      if (--kept != index) items_[kept] = std::move(items_[index]);
    }
    items_.erase(items_.begin(), items_.begin() + kept);
    limit_ = std::max(limit_, 2 * items_.size());
  }

  std::vector<Item> items_;
  size_t limit_;
};

// Mixes a field into a hash.
constexpr u64 mixed(u64 hash, u64 field) { return std::rotl(hash * 0xBF58476D1CE4E5B9, 31) + field; }

}  // namespace npusan
