// What the three forms of msprobe data share: operands, and the count of what a file holds.
#pragma once

#include "host_analyzer/compare/base/runs.h"
#include "host_analyzer/compare/msprobe/json_source.h"

namespace npusan::compare::msprobe {

constexpr const char* kDumpWithChecksums =
    R"(dump both runs with "task": "statistics", "summary_mode": "md5" and "async_dump": false)";
constexpr const char* kDumpApis = R"(dump both runs with "level": "L1" or "level": "mix")";

struct NamedValue {
  std::string name;
  Value value;
};
using Values = std::vector<NamedValue>;

// Pairs by name, in the target's order.
std::vector<Operand> pairOperands(Values target, Values golden);

// A comparison's checksum cell. It is text, whatever it looks like. `dtype` is empty if unknown.
Value valueOfCell(std::string_view cell, std::string_view dtype);

// What a file holds of one run.
struct Census {
  void count(Role role, const Value& value) {
    checksums[indexOf(role)] += value.kind == Value::Kind::Checksum ? 1 : 0;
  }
  bool empty() const { return apis + modules == 0; }
  // Throws Refusal unless there are APIs with checksums.
  void require() const;
  void addTo(Survey& survey) const;

  u64 apis = 0;
  u64 modules = 0;
  u64 checksums[kEnumSize<Role>] = {};
};

// What a comparison holds of both runs. It does not state its level, so its operations tell.
class ComparisonCensus {
 public:
  void count(const Operation& operation);
  // Throws Refusal unless both runs have APIs with checksums.
  void conclude(Survey& survey) const;

 private:
  Census target_;
  Census golden_;
};

}  // namespace npusan::compare::msprobe
