#include "host_analyzer/compare/msprobe/names.h"

#include <cctype>

namespace npusan::compare::msprobe {
namespace {

constexpr std::string_view kGradients = "parameters_grad";

std::string_view lastWord(std::string_view name) { return name.substr(name.rfind('.') + 1); }

void dropLastWord(std::string_view& name) {
  name.remove_suffix(std::min(name.size(), lastWord(name).size() + 1));
}

}  // namespace

OperationName::OperationName(std::string_view name) : stem(name) {
  const auto takeCall = [this] {
    const std::optional<u64> number = parseNumber<u64>(lastWord(stem));
    if (number) dropLastWord(stem);
    call = number.value_or(0);
    return number.has_value();
  };
  const bool callIsLast = takeCall();
  if (const std::string_view word = lastWord(stem);
      word == "forward" || word == "backward" || word == kGradients) {
    direction = word;
    dropLastWord(stem);
  }
  if (!callIsLast) takeCall();
  prefix = stem.substr(0, stem.find('.'));
  api = stem.substr(std::min(stem.size(), prefix.size() + 1));
}

size_t CallSet::wordOf(const OperationName& name) {
  const std::hash<std::string_view> hash;
  return (hash(name.stem) ^ hash(name.direction) << 1U) + name.call / kWordBits;
}

bool CallSet::contains(const OperationName& name) const {
  const auto word = words_.find(wordOf(name));
  return word != words_.end() && (word->second & bitOf(name)) != 0;
}

std::string forwardOf(std::string_view name) {
  const std::string_view direction = OperationName(name).direction;
  std::string forward(name);
  if (direction == "backward") forward.replace(direction.begin() - name.begin(), direction.size(), "forward");
  return forward;
}

// A module's path may itself hold the words input and output, so the operation's direction decides.
std::optional<RowName> splitRowName(std::string_view name) {
  constexpr size_t kLongestRowName = 4096;
  if (name.size() > kLongestRowName) return std::nullopt;
  std::optional<RowName> guess;
  for (size_t dot = 0; (dot = name.find('.', dot + 1)) != name.npos;) {
    const RowName row{name.substr(0, dot), name.substr(dot + 1)};
    const std::string_view direction = OperationName(row.operation).direction;
    if (direction == kGradients && !parseNumber<u64>(row.operand.substr(0, row.operand.find('.'))))
      return row;
    if (!isPartOf(row.operand, "input") && !isPartOf(row.operand, "output") &&
        !isPartOf(row.operand, "parameters")) {
      continue;
    }
    if (!direction.empty()) return row;
    guess = row;
  }
  return guess;
}

Role roleOf(std::string_view operand) { return isPartOf(operand, "output") ? Role::output : Role::input; }

bool isPartOf(std::string_view operand, std::string_view whole) {
  return operand.starts_with(whole) && (operand.size() == whole.size() || operand[whole.size()] == '.');
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<u8>(letter)));
  return lower;
}

}  // namespace npusan::compare::msprobe
