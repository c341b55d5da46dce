// Numbers that do not fit, and calls that break the rules of their library.
#pragma once

#include "host_analyzer/findings/finding.h"
#include "recorder/records/tensors.h"

namespace npusan::fault {

// A call of the library, whose own frame is on top of the stack.
struct CallPlace {
  const Stacks& stacks;
  std::string core;
  StackId stack;
};

struct BrokenRule {
  CallPlace call;
  RuleInDoubt rule;
};
Finding describe(const BrokenRule& fault);
Kind kindOfRule(Rule rule);

struct BufferPastMemory {
  static constexpr Kind kKind = Kind::OutOfBounds;
  CallPlace call;
  Space space;
  Range bytes;
  i64 capacity;
};
Finding describe(const BufferPastMemory& fault);

struct WrappedNumber {
  static constexpr Kind kKind = Kind::InvalidOperand;
  FindingSite site;
  Narrowing narrowing;
  StackId convertedAt;  // kNoStack if that is in the same call
};
Finding describe(const WrappedNumber& fault);

// A tensor is read after a call has used its bytes as scratch space.
struct LostToScratch {
  static constexpr Kind kKind = Kind::InvalidOperand;
  const Stacks& stacks;
  FindingSite read;
  FindingSite write;
  Range bytes;
};
Finding describe(const LostToScratch& fault);

}  // namespace npusan::fault
