// How msprobe names operations and their operands.
#pragma once

#include <charconv>
#include <optional>
#include <unordered_map>

#include "host_analyzer/compare/base/operation.h"

namespace npusan::compare::msprobe {

// An API is <Prefix>.<api>.<call>.<direction>, and a module <Module|Cell>.<path>.<direction>.<call>.
struct OperationName {
  explicit OperationName(std::string_view name);

  bool isModule() const { return prefix == "Module" || prefix == "Cell"; }

  std::string_view stem;  // without call and direction
  std::string_view prefix;
  std::string_view api;
  std::string_view direction;  // forward, backward, parameters_grad, or empty
  u64 call = 0;
};

// A step has millions of calls of a few APIs, so each call takes one bit.
class CallSet {
 public:
  void insert(const OperationName& name) { words_[wordOf(name)] |= bitOf(name); }
  bool contains(const OperationName& name) const;

 private:
  static constexpr u64 kWordBits = 64;

  static size_t wordOf(const OperationName& name);
  static u64 bitOf(const OperationName& name) { return u64{1} << name.call % kWordBits; }

  std::unordered_map<size_t, u64> words_;
};

// The forward call that a backward one differentiates; any other name is its own.
std::string forwardOf(std::string_view name);

struct RowName {
  std::string_view operation;
  std::string_view operand;  // such as input.0, output.1.2 or parameters.weight
};

std::optional<RowName> splitRowName(std::string_view name);

// Parameters and their gradients count as inputs: no recorded operation makes them.
Role roleOf(std::string_view operand);

// Whether `operand` is `whole`, or an item of it at any depth.
bool isPartOf(std::string_view operand, std::string_view whole);

template <class Number>
std::optional<Number> parseNumber(std::string_view text) {
  Number number;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// The number in a name such as rank3.
template <class Number>
std::optional<Number> numberAfter(std::string_view word, std::string_view name) {
  return name.starts_with(word) ? parseNumber<Number>(name.substr(word.size())) : std::nullopt;
}

std::string lowerCase(std::string_view text);

}  // namespace npusan::compare::msprobe
