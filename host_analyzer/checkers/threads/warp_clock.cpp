#include "host_analyzer/checkers/threads/warp_clock.h"

#include <algorithm>

namespace npusan {

Epoch WarpClock::of(u32 core, u32 warp) const {
  const u32 key = keyOf(core, warp);
  const Node* node = root_.get();
  if (node == nullptr || key >> (kBits * node->height) >= kWidth) return 0;
  while (node != nullptr && node->height > 0) node = node->children[slotOf(key, node->height)].get();
  return node != nullptr ? node->epochs[slotOf(key, 0)] : 0;
}

void WarpClock::raise(u32 core, u32 warp, Epoch epoch) {
  if (of(core, warp) >= epoch) return;
  const u32 key = keyOf(core, warp);
  Link path;
  for (u32 height = 0; height == 0 || key >> (kBits * height) != 0; ++height) {
    Node node{height};
    if (height == 0) node.epochs[slotOf(key, 0)] = epoch;
    node.children[slotOf(key, height)] = std::move(path);
    path = std::make_shared<const Node>(std::move(node));
  }
  growTo(joined(root_, path));
}

void WarpClock::join(const WarpClock& other) {
  if (newestOfLine_ == other.newestOfLine_) {
    if (other.generation_ > generation_) *this = other;
  } else if (Link both = joined(root_, other.root_); both == other.root_) {
    *this = other;
  } else if (both != root_) {
    growTo(std::move(both));
  }
}

void WarpClock::growTo(Link root) {
  root_ = std::move(root);
  if (!newestOfLine_ || *newestOfLine_ != generation_) newestOfLine_ = std::make_shared<u64>(generation_);
  generation_ = ++*newestOfLine_;
}

// One of the two if it holds all that the other does. A lower tree has the first keys of a higher one.
WarpClock::Link WarpClock::joined(const Link& a, const Link& b) {
  if (!a || !b || a == b) return a ? a : b;
  if (a->height < b->height) return joined(b, a);
  Node both = *a;
  if (a->height > b->height) {
    Link& first = both.children.front();
    Link lifted = b;
    while (!first && lifted->height + 1 < a->height)
      lifted = std::make_shared<const Node>(Node{lifted->height + 1, {lifted}});
    first = joined(first, lifted);
    return first == a->children.front() ? a : std::make_shared<const Node>(std::move(both));
  }
  for (u32 slot = 0; slot < kWidth; ++slot) {
    both.children[slot] = joined(a->children[slot], b->children[slot]);
    both.epochs[slot] = std::max(a->epochs[slot], b->epochs[slot]);
  }
  for (const Link* side : {&a, &b}) {
    if (both.children == (*side)->children && both.epochs == (*side)->epochs) return *side;
  }
  return std::make_shared<const Node>(std::move(both));
}

}  // namespace npusan
