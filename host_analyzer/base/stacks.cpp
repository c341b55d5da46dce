#include "host_analyzer/base/stacks.h"

namespace npusan {

StackId Stacks::push(StackId callers, Frame frame) {
  if (nodes_[callers].depth == kMaxDepth) return callers;
  if (const auto known = ids_.find({callers, frame}); known != ids_.end()) return known->second;
  for (std::string_view* text : {&frame.directory, &frame.file, &frame.function, &frame.text,
                                 &frame.statement, &frame.mappedFile, &frame.module}) {
    *text = *strings_.emplace(*text).first;
  }
  const auto id = static_cast<StackId>(nodes_.size());
  nodes_.push_back({frame, callers, frame.library ? nodes_[callers].userPart : id, nodes_[callers].depth + 1,
                    callers == kNoStack ? frame.scripted() : scripted(callers)});
  ids_.emplace(std::pair(callers, frame), id);
  return id;
}

StackId Stacks::concatenate(StackId outer, StackId inner) {
  if (outer == kNoStack || inner == kNoStack) return outer + inner;
  const u64 key = u64{outer} << 32U | inner;
  if (const auto known = concatenations_.find(key); known != concatenations_.end()) return known->second;
  const StackId callers = concatenate(outer, callersOf(inner));
  return concatenations_[key] = push(callers, top(inner));
}

std::vector<Frame> Stacks::frames(StackId stack) const {
  std::vector<Frame> result;
  for (; stack != kNoStack; stack = callersOf(stack)) result.push_back(top(stack));
  return result;
}

const Frame& Stacks::partingFrame(StackId stack, StackId other) const {
  StackId parting = userPart(stack);
  for (stack = parting; stack != other;) {
    if (nodes_[other].depth > nodes_[stack].depth) {
      other = callersOf(other);
    } else {
      if (!top(stack).library) parting = stack;
      stack = callersOf(stack);
    }
  }
  return top(parting);
}

}  // namespace npusan
