#include "host_analyzer/checkers/tensor_origins.h"

#include <ranges>

namespace npusan {

void TensorOrigins::add(const TensorOrigin& origin, StackId stack) {
  const Space space = origin.address.space;
  const i64 start = startOf(origin.address);
  const bool sized = origin.size != 0 && origin.size < Region::kFar;
  const Origin added{{start, sized ? start + static_cast<i64>(origin.size) : Region::kFar}, stack};
  if (space == Space::GM) return addGlobal(origin.count, added);
  std::vector<Origin>& sameEnd = local_[{space, sized ? added.bounds.end : start}];
  std::erase_if(sameEnd, [&added](const Origin& old) { return old.bounds == added.bounds; });
  sameEnd.push_back(added);
  if (!sized) return;
  std::erase_if(recent_,
                [&](const auto& old) { return old.first == space && old.second.bounds == added.bounds; });
  if (recent_.size() == kRecent) recent_.erase(recent_.begin());
  recent_.emplace_back(space, added);
}

// One that lies inside another of the same count would never be chosen.
void TensorOrigins::addGlobal(u64 count, const Origin& added) {
  auto next = global_.upper_bound({count, added.bounds.begin});
  if (next != global_.begin() && std::prev(next)->first.first == count) {
    const Range before = std::prev(next)->second.bounds;
    if (before.contains(added.bounds) && before != added.bounds) return;
  }
  while (next != global_.end() && next->first.first == count && next->second.bounds.end <= added.bounds.end)
    next = global_.erase(next);
  global_.insert_or_assign(next, {count, added.bounds.begin}, added);
}

std::optional<TensorOrigins::Origin> TensorOrigins::find(const TensorOperand& operand) const {
  const Space space = operand.address.space;
  const i64 start = startOf(operand.address);
  if (space == Space::Stack) return std::nullopt;
  return space == Space::GM ? findGlobal(operand.size, start)
                            : findLocal(space, start, start + static_cast<i32>(operand.size));
}

// A slice keeps only the count of its tensor. Of those that it may have come from, take the one that reaches
// furthest. Without any it still claims its operand, which another tensor of the call may overlap.
TensorOrigins::Origin TensorOrigins::findGlobal(u64 count, i64 start) const {
  const auto next = global_.upper_bound({count, start});
  if (next == global_.begin() || std::prev(next)->first.first != count) return {{start, Region::kFar}};
  return std::prev(next)->second;
}

// A slice keeps the end of its tensor. If it starts past that end, its 32-bit size has wrapped around.
std::optional<TensorOrigins::Origin> TensorOrigins::findLocal(Space space, i64 start, i64 end) const {
  if (const auto sameEnd = local_.find({space, end}); sameEnd != local_.end()) {
    for (const Origin& origin : sameEnd->second | std::views::reverse) {
      // One that was made with no size only carries an address.
      if (origin.bounds.begin <= start)
        return origin.bounds.end == end ? std::optional(origin) : std::nullopt;
    }
  }
  if (start >= end) return std::nullopt;
  for (const auto& [itsSpace, origin] : recent_ | std::views::reverse) {
    if (itsSpace == space && origin.bounds.contains(start)) return Origin{{start, end}, origin.stack};
  }
  return Origin{{start, end}};
}

}  // namespace npusan
