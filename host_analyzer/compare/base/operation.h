// One operation as two runs performed it. Every kind of data that `diff` reads is turned into these.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "host_analyzer/base/stacks.h"

namespace npusan::compare {

// What one run recorded of an operand.
struct Value {
  enum class Kind : u8 {
    Absent,      // no such operand, or Python's None
    Unrecorded,  // data without a checksum; its text, if any, can show only that two differ
    Literal,     // a scalar, a shape or a list of ranks
    Checksum
  };

  Kind kind = Kind::Absent;
  std::string text;
  std::string form;  // type and shape, or size: equal bytes in another form are another value
};

// `unknown` has a checksum in one run only, and `unrecorded` in neither.
NPUSAN_ENUM(Match, equal, different, unknown, unrecorded, ignored)
NPUSAN_ENUM(Role, input, output)

inline Match matchOf(const Value& target, const Value& golden) {
  using enum Value::Kind;
  if (target.kind == Absent || golden.kind == Absent)
    return target.kind == golden.kind ? Match::equal : Match::different;
  if (target.form != golden.form) return Match::different;
  if (target.kind == Unrecorded && golden.kind == Unrecorded && target.text != golden.text)
    return Match::different;
  if (target.kind == Unrecorded || golden.kind == Unrecorded)
    return target.kind == golden.kind ? Match::unrecorded : Match::unknown;
  return target.text == golden.text ? Match::equal : Match::different;
}

struct Operand {
  std::string name;
  Role role;
  Value target;
  Value golden;
  Match match = matchOf(target, golden);
  std::string note;  // such as why it is ignored
  StackId allocatedAt = kNoStack;
};

// A rank's part in a communication. The k-th on one channel is the same communication on every member.
struct Exchange {
  static constexpr u32 kEveryRank = 0;
  std::string channel;
  u32 members;
};

struct Coordinate {
  std::string_view name;  // such as "step", "rank" or "launch"
  u64 value;
};
using Place = std::vector<Coordinate>;

constexpr const char* kOnlyInTarget = "only the target run has it";
constexpr const char* kOnlyInGolden = "only the golden run has it";

struct Operation {
  std::string name;
  std::vector<Operand> operands;
  std::vector<Exchange> exchanges;
  bool module = false;   // made of the operations before it
  std::string unpaired;  // why there is nothing to compare it with, if so
  std::string advice;    // should it be at fault
  Place place;           // within its track
  StackId stack = kNoStack;
  std::string pythonStack;  // as a table's cell holds it

  bool has(Role role, Match match) const {
    return std::ranges::any_of(
        operands, [=](const Operand& operand) { return operand.role == role && operand.match == match; });
  }
  bool differs() const {
    return !unpaired.empty() || has(Role::input, Match::different) || has(Role::output, Match::different);
  }
};

}  // namespace npusan::compare
