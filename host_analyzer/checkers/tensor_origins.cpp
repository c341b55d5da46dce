#include "host_analyzer/checkers/tensor_origins.h"

#include <ranges>

#include "host_analyzer/findings/diagnostics/tensors.h"

namespace npusan {

void TensorOrigins::add(const TensorOrigin& origin, StackId stack) {
  const Space space = origin.address.space;
  const i64 start = startOf(origin.address);
  const bool sized = origin.size != 0 && origin.size < Region::kFar;
  Origin added{{start, sized ? start + static_cast<i64>(origin.size) : Region::kFar}, stack, origin.buffer};
  if (const Range buffer = boundsOfBuffer(origin.buffer); !buffer.empty() && buffer.begin <= start)
    added.bufferEnd = buffer.end;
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

void TensorOrigins::add(const BufferCarved& buffer) {
  if (buffer.buffer != 0) buffers_[buffer.buffer] = rangeOf(buffer.address, buffer.size);
}

Range TensorOrigins::boundsOfBuffer(Handle buffer) const {
  const auto known = buffers_.find(buffer);
  return known != buffers_.end() ? known->second : Range{};
}

bool TensorOrigins::someTensorMeets(Space space, Range bytes) const {
  return std::ranges::any_of(recent_, [&](const auto& tensor) {
    return tensor.first == space && tensor.second.bounds.meets(bytes);
  });
}

std::string TensorOrigins::nameOf(Space space, Range bytes, const Stacks& stacks) const {
  for (const auto& [itsSpace, origin] : recent_ | std::views::reverse) {
    if (itsSpace == space && origin.bounds.contains(bytes))
      return fault::nameOfTensorMadeAt(stacks.top(origin.stack));
  }
  return {};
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
  const Address whole = operand.address + -static_cast<u64>(operand.offset);
  if (operand.by == Announcer::Tile) return findTile(space, rangeOf(whole, operand.size));
  if (operand.by == Announcer::Scratch || operand.by == Announcer::Array)
    return Origin{rangeOf(operand.address, operand.size)};
  if (space != Space::GM) return findLocal(operand, std::max(start, startOf(whole)));
  const Origin origin = findGlobal(operand.size, startOf(whole));
  return origin.stack != kNoStack ? origin : Origin{{start, Region::kFar}};
}

TensorOrigins::Origin TensorOrigins::findTile(Space space, Range bounds) const {
  if (const auto sameEnd = local_.find({space, bounds.end}); sameEnd != local_.end()) {
    const auto origin = std::ranges::find(sameEnd->second, bounds, &Origin::bounds);
    if (origin != sameEnd->second.end()) return *origin;
  }
  return {bounds};
}

// A slice keeps only the count of its tensor. Of those that it may have come from, take the one that reaches
// furthest. Without any it still claims its operand, which another tensor of the call may overlap.
TensorOrigins::Origin TensorOrigins::findGlobal(u64 count, i64 start) const {
  const auto next = global_.upper_bound({count, start});
  if (next == global_.begin() || std::prev(next)->first.first != count) return {{start, Region::kFar}};
  return std::prev(next)->second;
}

// A slice keeps the end of its tensor. If it starts past that end, its 32-bit size has wrapped around.
// `whole` is where its tensor starts if it starts before that, and otherwise its own start.
std::optional<TensorOrigins::Origin> TensorOrigins::findLocal(const TensorOperand& operand, i64 whole) const {
  const Space space = operand.address.space;
  const i64 start = startOf(operand.address);
  const i64 end = start + static_cast<i32>(operand.size);
  if (const auto sameEnd = local_.find({space, end}); sameEnd != local_.end()) {
    for (const Origin& origin : sameEnd->second | std::views::reverse) {
      // One that was made with no size only carries an address.
      if (origin.bounds.begin <= whole)
        return origin.bounds.end == end ? std::optional(origin) : std::nullopt;
    }
  }
  if (start >= end) return std::nullopt;
  for (const auto& [itsSpace, origin] : recent_ | std::views::reverse) {
    if (itsSpace != space || !origin.bounds.contains(start)) continue;
    // SetSize has given it another end.
    return Origin{{start, end},
                  origin.stack,
                  origin.buffer,
                  origin.buffer == operand.buffer ? origin.bufferEnd : Region::kFar};
  }
  return Origin{{start, end}};
}

}  // namespace npusan
